"""Why a question failed: the reason for each check, the known mistake, or else a diagnosis."""
