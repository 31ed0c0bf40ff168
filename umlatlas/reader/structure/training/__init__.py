"""Teaching the detector. All of it needs the train extra."""
