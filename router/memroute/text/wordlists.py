"""Stop words and common words. A list that is part of one rule's grammar lies beside that rule."""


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

# Words of any conversation, and of any programming task.
EVERYDAY_WORDS = word_set(
    """able above accept across act actual add afternoon against ago agree ahead allow almost alone
    along alright always among amount another answer anymore anyway anywhere app appear apply
    approach area around ask assume available avoid away awesome back bad base basic become begin
    behind believe below best better between big bit block body bottom break brief bring bug build
    call care careful case catch cause certain chance change check cheers choice choose class clean
    clear close code come common compare complete consider contain continue cool copy correct count
    couple course cover create current cut data day deal decide deep define describe detail
    difference different direct done double down drop during early easy edit effect eight empty end
    enough ensure entire equal error even evening every everyone everything everywhere exact example
    except exist expect explain extra fact fail fair fall far fast feel few figure file fill final
    find fine finish first fit five fix folder follow forget four free front full fun function
    further general give go good great guess half hand handle happen happy hard head hear help high
    hold home hope hour however huge idea ignore implement important improve include info
    information inside instead issue item keep know large last late later lead learn least leave
    left less let level life like line list little live long look lose lot low main make matter mean
    meet mention method middle mind minute miss mistake moment month more morning most move must
    name near need never new next nice night nine none normal note nothing notice number off often
    old once one only open option order otherwise out outside over own part pass past per perfect
    perhaps person pick piece place plain plan play plus point possible prefer pretty previous
    probably problem project proper provide put question quick quite rather read ready real reason
    recent remember remind remove repeat replace rest result return right rough run same say second
    see seem send sense sentence separate set seven several share short show side similar simple
    since single six small sometimes somewhere soon sorry sort sound speak specific stand start stay
    step stop stuff suggest support suppose sure switch take talk team tell ten term text think
    third though three through till time tiny today together tomorrow tonight top total touch true
    try turn twice two type under understand unless until up update upon use useful usual value
    variable view wait walk want watch way week weekend well whole wide within without wonder word
    work world worth write wrong year yesterday zero"""
)

# Words that name a subject, but one so broad that sharing it alone is mostly chance.
FAMILIAR_WORDS = word_set(
    """access account action active address admin agent algorithm alias api application argument
    array arrow art article assert async attribute author automatic average await background bar
    bash batch behavior behaviour binary birthday black blank blue board book boolean border box
    bracket branch browser bullet bump business button byte calculate callback capital car card cat
    center centre chain channel char character chart chat child city cli click client clock closure
    codebase coffee collection color colour column comma command comment commit company compile
    complex component compute computer concept condition config configuration connect connection
    console const constant content context control conversation convert core cost country css custom
    customer dark database date db dead debug decimal declare decorator default delete depend design
    dev develop developer diagram dict dictionary diff digit dinner directory disable display doc
    docstring document documentation dog domain download draft draw drive dump duplicate editor
    element email emoji enable engine english enter entry env environment escape event exception
    execute exit explicit export expression extension external extract false family feature fetch
    field filter flag flat float flow food footer force form format framework french friday friend
    game generate generator generic german git github global graph green grep group grow guide hash
    header heading health helper hide history hit hook host house html http icon id image import
    indent index init inline input insert install instance int integer interface internal interview
    iterate java javascript job join joke js json key keyboard keyword label lambda language laptop
    layer layout length letter library light limit link linux load local location lock log logic
    loop lower lowercase lunch mac machine manage manual map mark markdown match math max maximum
    meeting member memory menu merge message min minimum mobile mode model modify module monday
    money movie multiple music native negative nest network node null object offer official online
    operation operator original output package page pair paper paragraph parallel param parameter
    parent parse party paste path pattern pause pay percent phone phrase picture platform poem
    pointer position post power pr practice present press price print private process produce
    product program promise prompt property public pull push python query quote raise random range
    rate raw reach react readable readme receive record recursion recursive red reduce refactor
    reference regex regular release rename render reply repo report repository request require reset
    resolve resource response restart revert reverse review rewrite role room root round route row
    rule rust safe sample saturday save scale scope score screen script search section select
    sequence server service session setting setup shape shell ship shortcut sign signature simplify
    site size skip slice slow snippet software solution solve source space spanish spec special
    speed spell split sql square stack standard state statement static status store story string
    struct structure style subject submit sum summarise summarize summary sunday swap symbol sync
    syntax system tab table tag target task template terminal test throw thursday ticket tidy title
    todo tool topic trace track train translate tree trigger trip ts tuesday tuple typescript typo
    ui undo unique unit unused upgrade upper uppercase url user util valid version vim visit voice
    warn warning water weather web website wednesday weight white whitespace width win window wrap
    yaml"""
)
