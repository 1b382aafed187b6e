"""The 77 features of Kummerfeld et al. (2019), which the papers call "MF" or "+feature"."""
