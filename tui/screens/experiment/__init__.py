"""The experiment screen: one tab for each question about many runs."""
