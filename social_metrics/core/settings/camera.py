"""Settings of the camera."""

from dataclasses import dataclass

from social_metrics.core.settings.declaration import Section, setting


@dataclass(frozen=True)
class CameraSettings(Section):
    """How far the ZED's bodies are trusted, and how `zed_camera` runs the SDK."""

    stamp_offset: float = setting(
        0.0, "s", "How much later than the exposure an image is stamped; calibration measures it", low=-1, high=1
    )
    min_confidence: float = setting(20.0, "%", "Less certain bodies are ignored", low=0, high=100, source="ZED SDK")
    max_range: float = setting(15.0, "m", "Farther bodies are ignored", low=1, high=50, source="ZED wrapper")
    centre_noise: float = setting(0.08, "m", "How much a near body's centre wanders (one sigma)", low=0.01, high=1)
    depth_noise: float = setting(
        0.003,
        "1/m",
        "Range error over range squared (one sigma)",
        low=0,
        high=0.1,
        source="a quarter pixel of disparity on the ZED X with the wide lens",
    )
    model: str = setting("medium", "", "zed_camera: the body model", choices=("fast", "medium", "accurate"))
    depth_mode: str = setting(
        "neural",
        "",
        "zed_camera: neural_light needs SDK 5",
        choices=("performance", "quality", "ultra", "neural_light", "neural", "neural_plus"),
    )
    resolution: str = setting(
        "auto", "", "zed_camera: the image size", choices=("auto", "hd1200", "hd1080", "hd720", "svga", "vga")
    )
    capture_rate: int = setting(60, "Hz", "zed_camera: a fast capture shortens the stamp offset", low=15, high=120)
    processing_rate: float = setting(15.0, "Hz", "zed_camera: images searched for bodies", low=1, high=120)
    restart_after: float = setting(10.0, "s", "zed_camera: reopen a camera that is stale this long", low=1, high=600)
