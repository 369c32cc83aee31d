"""How early a path shows its goal to an onlooker (Dragan, Lee and Srinivasa, 2013), and what that costs."""
