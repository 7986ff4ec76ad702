"""The report's CSV files."""

import numpy as np
import pandas as pd

from renewnat.stages.report.render import write_csv


def test_a_processors_last_digits_do_not_show_and_counts_stay_whole(tmp_path):
    gains = [1.1120241554662016, 1.1120241554662087, np.nan]
    write_csv(tmp_path / "a.csv", pd.DataFrame({"gain": gains, "weights": [209129472, None, 7]}))
    assert (tmp_path / "a.csv").read_text().split() == [
        "gain,weights",
        "1.1120242,209129472.0",
        "1.1120242,",
        ",7.0",
    ]
