"""From a table to a report: `cu.audit` and `cu.regression_table`.

`study` fits the stated model, the files in `checks` examine it, `paragraph` and `table` word the
results, `pictures` draws them, and `report` lays them out. `result` joins the steps.
"""
