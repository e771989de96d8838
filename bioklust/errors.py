"""Faults that the user can mend. Each message names the cause and the remedy; any other exception is a bug."""


class BioKlustError(Exception):
    """A fault in the input or the parameters, worded for a biologist."""


class InputError(BioKlustError):
    """A file cannot be read, or the data does not suit what was asked."""


class ParameterError(BioKlustError):
    """A setting is unknown, out of range or at odds with the data."""


class TooLargeError(InputError):
    """The input is past a limit, which the message names."""
