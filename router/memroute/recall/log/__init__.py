"""Who changed the team's memory, and when: `log`, and the news in the brief."""
