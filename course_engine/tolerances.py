"""How small a number must be to count as zero. Each limit stands here once, with its reason.

A float holds about 16 digits, so a result that is exactly zero on paper comes out as a tiny number.
"""

import numpy as np

# What rounding leaves of an exact zero, as a share of the numbers that went into it. Columns that
# truly repeat each other leave less than this, and the powers of an honest polynomial leave more.
ROUNDING = 16 * np.finfo(float).eps

# A leverage this close to 1 counts as 1. Dividing by a smaller 1 − h would magnify rounding errors
# until fewer than seven digits were right.
LEVERAGE_TOLERANCE = 1e-9

# If the training rows keep less than this share of the information on some coefficient, the
# shortcut for held-out errors would lose too many digits, and the fold is refitted.
SHORTCUT_TOLERANCE = 1e-6

# A new row's columns, made alone, agree with those made from the whole table to within this share.
ENCODING_TOLERANCE = 1e-8

# Columns of Q that may be further than this from right angles are made orthonormal a second time.
ORTHOGONALITY_TOLERANCE = 1e-12

# In a column of length 1, a part shorter than this is rounding error and adds nothing to the rank.
RANK_TOLERANCE = 1e-11

# Scores without units, such as t, R² and a difference in AIC, are zero below this. They then print
# alike on every computer, and two codings of one model tie.
SCORE_TOLERANCE = 1e-9

# When one column or row is rebuilt from others, a part smaller than this share of it counts as
# absent. The limit lies far above rounding error, because the rebuilding may magnify that error.
NEGLIGIBLE_SHARE = 1e-6

# A resample whose QᵀQ has an inverse larger than this cannot be fitted. RIDGE is added to QᵀQ so
# that the inverse always exists; it is too small to change a resample that can be fitted.
SINGULAR_INVERSE = 1e10
RIDGE = 1e-13

# Inside a resample, 1 − h is known less exactly than in the data, because of the ridge above.
RESAMPLED_LEVERAGE_TOLERANCE = 1e-7

# Two values of a test statistic that differ by less than this share of their range are a tie.
TIE_TOLERANCE = 1e-10
