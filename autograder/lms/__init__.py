"""Learning management systems (LMSs): their file formats, collecting a download, deadlines, and exporting grades."""
