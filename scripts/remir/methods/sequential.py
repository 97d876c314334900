"""When a permutation test has drawn enough.

The test looks at its draws each time their number has doubled. It stops once the count of draws that reach the observed
score would be too surprising if the exact P-value equalled the level, in either direction. Stopping for too many can
only lower the error rate. Stopping for too few raises it by less than a hundredth of the level, which the tests compute
exactly, since under the null the exact P-value is uniform.
"""

import math

from scipy.special import bdtr, bdtrc

FIRST_LOOK = 16
RISK = 0.01  # at one look, of deciding otherwise than endless draws would, when the P-value equals the level
# In terms x samples x draws. Below the first, a tenth of a second, a finding gets every draw and so the finest P-value.
# The second, about four CPU minutes for both kinds of draw, is the most that one term may cost.
CHEAP_WORK, MOST_WORK = 2e9, 4e12


def draw_limits(permutations: int, level: float, work: float) -> tuple[int, int]:
    """The least draws before a term can pass, and the most, if one draw costs `work` (terms x samples).

    A permutation test holds its level with any number of draws. Fewer only blur its threshold, which costs little
    power, since the best of many chance scores varies far less than one real score does.
    """
    # A test can spend its whole level only if the draws are a multiple of 1 / level, and can pass nothing with fewer.
    affordable = math.ceil(max(1, math.floor(level * MOST_WORK / work)) / level)
    most = min(max(permutations, math.ceil(2 / level)), affordable)
    return min(most, int(CHEAP_WORK / work)), most


def next_look(drawn: int, reached: int, level: float, least: int, most: int) -> int:
    """How many draws to have at the next look; `drawn` itself if the test is over.

    A term passes if (1 + reached) / (1 + drawn) is then at most `level`. It cannot pass before `least` draws.
    """
    too_many = reached > 0 and (bdtrc(reached - 1, drawn, level) <= RISK or 1 + reached > level * (1 + most))
    too_few = drawn >= least and bdtr(reached, drawn, level) <= RISK
    return drawn if too_many or too_few else min(2 * drawn, most)
