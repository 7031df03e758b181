"""Stop words. A list that is part of one rule's grammar lies beside that rule."""


def word_set(listing: str) -> frozenset[str]:
    """Split a listing at white space. In it, `_` joins the words of a phrase."""
    words = listing.split()
    return frozenset([word.replace("_", " ") for word in words] if "_" in listing else words)


STOP_WORDS = word_set(
    """a about after all also am an and any are as at be because been before being but by can
    could did do does for from had has have he her here him his how i i'd i'll i'm i've if in into
    is it it's its just me my of on or our ours she should so some than that that's the their them
    then there there's these they this those to us was we we'd we'll we're we've were what what's
    when where which while who whom why will with would you you're your"""
)

# Left out of a query or a prompt: they frame a question, and are no part of its subject.
QUERY_STOP_WORDS = STOP_WORDS | word_set(
    """actually again already anybody anyone anything basically both can't cannot couldn't didn't
    doesn't doing don't dont each either else etc ever get gets getting got having he's hello
    herself hey hi himself hmm how's isn't itself kind kinds let's lets likely many may maybe might
    mine much myself no not now oh ok okay other others please pls really shall she's shouldn't
    somebody someone something still such thank thanks themselves they're they've thing things too
    very via wasn't whatever where's whether who's whose won't wouldn't yeah yes yet yours
    yourself"""
)

# Left out when two sentences are compared: they only serve the grammar.
GRAMMAR_WORDS = STOP_WORDS | word_set(
    """not no never cannot dont doesnt isnt cant nor none must may might shall always every each
    only still now please really very too again yet already anymore longer ever up out off over
    under via per through without within between until since once get gets got one e g etc"""
)

# Left out of a repeat's key. This list is short, because a wrong repeat loses a memory.
REPEAT_FILLERS = word_set("a an the still please actually basically fyi btw -")

# Skipped where they open a sentence whose shape is wanted.
OPENING_FILLERS = word_set("ok okay so also and but then just please pls plz btw fyi oh now")

# The commonest small words of German, French, Spanish, Portuguese, Italian, Dutch and Russian.
FOREIGN_STOP_WORDS = word_set(
    """aber auch auf aus bei bitte das dass dem den der des die ein eine einen fur ich im ist mit
    nach nicht noch nur oder sich sie sind und von wie wir wird zu avec ce cette dans de du elle en
    est et il je la le les ne nous pas pour que qui sont sur un une vous como con del el es esta las
    lo los para pero por se una da em nao os um uma che della di non sono dat een het niet op te
    voor zijn без все для до если за из или как мы на не но от по при так что это"""
)
