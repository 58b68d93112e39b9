"""Split the noise of grouped rows into a row's own part and a part that its group shares."""

import numpy as np

from course_engine.resampling.sample import Sample
from course_engine.resampling.units import Units


def variance_components(sample: Sample, groups: Units) -> tuple[float, float]:
    """The variance of a row's own noise, and of the noise that its whole group shares (Moulton).

    As in an analysis of variance, the RSS is split into a part within groups and a part between
    them, and each part is set equal to its expected value.
    """
    between = np.sum(groups.sums(sample.residuals) ** 2 / groups.lengths)
    rss, df_between = sample.variance * sample.df, groups.count - sample.spent_on_group_means.sum()
    if min(df_between, sample.df - df_between) < 0.5:  # The model leaves nothing of one part.
        return sample.variance, 0.0
    own = max(rss - between, 0) / (sample.df - df_between)
    shared = (between - own * df_between) / (groups.lengths @ (1 - sample.spent_on_group_means))
    return (own, shared) if shared > 0 else (sample.variance, 0.0)
