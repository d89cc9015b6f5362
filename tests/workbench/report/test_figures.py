import pytest

from workbench.report.figures import labelled


@pytest.mark.parametrize(
    ("key", "value", "row"),
    [
        ("pace_m_s", 1.0, ("Walker's pace", "1.00 m/s")),
        ("spl", 0.947, ("Success weighted by path length", "0.95")),
        ("position_error_p95_m", 0.0451, ("Position error, 95th percentile", "0.05 m")),
        ("false_alerts_per_min", 0.0, ("False alerts", "0 a minute")),
        ("fault_told_after_s", 12.34, ("Fault told after", "12.3 s")),
        ("distance_m", 1234.5, ("Distance", "1,234 m")),
        ("engine_cpu_share", 0.08, ("Engine's share of a core", "8%")),
        ("falls", 2, ("Falls", "2")),
    ],
)
def test_a_figure_has_its_name_and_unit(key, value, row):
    assert labelled({key: value}) == [row]
