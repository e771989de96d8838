"""The names inside a bundle that its writer and its readers share."""

RUN = "run.json"
PREDICTIONS = "predictions.csv"
RESULT = "result"  # what `load` reads, so that editing a table in a spreadsheet cannot damage the bundle
CHECKSUMS = f"{RESULT}/checksums.json"  # tells the bundle's own files from those that the user added or edited
MODEL = "model"
GROUPS = "groups"
GROUP_INDEX = "tables/group-files.csv"

# The fields of a Result that hold the data itself. They go to model/, and the other fields to result/.
MODEL_FIELDS = ("records", "model")
