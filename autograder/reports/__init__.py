"""What people read afterwards: feedback pages, the class report and the terminal's summary."""
