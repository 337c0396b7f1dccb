"""The files of learning platforms: downloads, gradebooks and feedback zips."""
