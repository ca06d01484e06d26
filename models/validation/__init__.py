"""The error on what was hidden from the fit. It also sets the intervals' width."""
