"""The data of lesson 8 that `evalkit.datasets` does not give as they stand."""

import pandas as pd
from babel.core import get_global

from evalkit import datasets

REGIONS = ("Africa", "America", "Asia", "Europe", "Pacific")


def country_regions() -> pd.DataFrame:
    """Names of countries and territories, no two alike. Columns: text, code and region.

    The region is the first part of the place's time zones in CLDR, as in "Africa/Nairobi". Places
    that span regions, or lie outside `REGIONS`, are left out.

    >>> country_regions().query("text == 'Frankreich'")[["code", "region"]].to_numpy().tolist()
    [['FR', 'Europe']]
    """
    region_of = {
        code: region
        for code, zones in get_global("territory_zones").items()
        for region in REGIONS
        if {zone.partition("/")[0] for zone in zones} == {region}
    }
    names = datasets.language_names(unique=True).query("kind == 'territory'")
    names = names.assign(region=names["code"].map(region_of))
    return names[["text", "code", "region"]].dropna(ignore_index=True)


def rare_cancer() -> tuple[pd.DataFrame, pd.Series]:
    """(X, y): cell radius and texture in the first 90 benign and first 10 malignant tumours."""
    X, y = datasets.breast_cancer()
    kept = y.index[y == "benign"][:90].union(y.index[y == "malignant"][:10])
    X = X[["mean radius", "mean texture"]]
    return X.loc[kept].reset_index(drop=True), y.loc[kept].reset_index(drop=True)
