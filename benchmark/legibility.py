"""Legibility against its published values, and whether rankings survive the observer."""

from social_metrics.core.settings import Settings
from social_metrics.legibility.frontier import legibility_frontier
from social_metrics.legibility.measure import measure_legibility
from social_metrics.legibility.proposals import ranking
from social_metrics.legibility.world import load_world, shipped_worlds
from testbed.worlds import PUBLISHED, PUBLISHED_FRONTIER, arcs_by_observer, reference_world

STRAIGHT = Settings().changed({"legibility.observer": "straight"})


def main():
    for name, (_, geodesic, straight) in PUBLISHED.items():
        world, (ceiling, best, bound) = reference_world(name), PUBLISHED_FRONTIER[name]
        *_, point = legibility_frontier(world, [ceiling])
        print(
            f"{name:<10} geodesic {measure_legibility(world).legibility:.6f} ({geodesic}), "
            f"straight {measure_legibility(world, None, STRAIGHT).legibility:.4f} ({straight}); "
            f"at {ceiling}: {point.best.legibility:.4f} (best published {best}, certified bound {bound})"
        )
    for name in shipped_worlds():
        entrants = arcs_by_observer(load_world(name))
        order, shortest = ranking(entrants), entrants[0][1]
        print(
            f"{name:<15} geodesic {shortest['geodesic']:.4f}, straight {shortest['straight']:.4f}; "
            f"the observers reverse {order['reversed_pairs']} of {order['pairs']} pairs of paths"
        )


if __name__ == "__main__":
    main()
