"""How early a path shows its goal to an onlooker, and what it pays for that.

`observer` has the equations of Dragan, Lee and Srinivasa, "Legibility and predictability of robot motion" (HRI 2013).
`measure`, `frontier` and `proposals` follow Kazmi's legible-motion-bench.
"""
