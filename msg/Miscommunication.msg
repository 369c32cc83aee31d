# A pair for which one side's belief differs from the facts.

uint8 UNNOTICED=0     # the other focuses on the observer, who cannot perceive it
uint8 UNREVEALED=1    # the other focuses on the observer without showing it
uint8 MISREAD=2       # the other seems to focus on the observer, but does not

string observer       # an EngagementEntity id
string other
uint8 kind            # one of the constants above
uint8 believed_state  # of the observer toward the other: an EngagementEntity STATE_
uint8 actual_state
