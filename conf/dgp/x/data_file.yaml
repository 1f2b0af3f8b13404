# The regressors in the CSV file or spreadsheet at path.
_target_: simstudy.DataFile
