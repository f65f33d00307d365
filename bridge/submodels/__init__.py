"""One file for each measurement of a photo: Frame -> Features."""
