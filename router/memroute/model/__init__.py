"""The vocabulary that every other folder shares: records, errors, limits, settings and stores."""
