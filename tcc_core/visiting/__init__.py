"""Collecting a study at the clinic: its protocol, who is due, and one participant's way through a visit."""
