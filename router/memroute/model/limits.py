"""The stated limits. Each is far above real use, and past each comes a refusal that names it."""

ENTRY_CHARACTERS = 1_000_000
FILE_BYTES = 16_000_000
FILE_LINES = 200_000
FRONTMATTER_CHARACTERS = 64_000
FRONTMATTER_NESTING = 20
QUERY_CHARACTERS = 100_000
JOURNAL_BYTES = 10_000_000  # then its older half goes; one change may take up the other
LOST_SAVE_DAYS = 30  # for which `status` names a save that is gone
CONFIG_BYTES = 1_000_000
TEMPLATE_BYTES = 64_000
TEMPLATE_SECONDS = 1.0
TEMPLATE_MEMORY_BYTES = 150_000_000
SOURCE_BYTES = 2_000_000  # of a rule file that is read where it lies
GLOB_CHARACTERS = 500
GLOB_ALTERNATIVES = 64
GLOB_DEEP_STARS = 3  # `**/`
GLOB_FURTHER_STARS = 2  # each `*` after the first in a name
GLOBS_TRIED = 300  # on one path, of those whose literal part it has; the longest parts first
OPEN_TASKS = 12  # a file with more is a long plan or a backlog, and too much for every brief
