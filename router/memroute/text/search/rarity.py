"""How much a word says about its text's subject. A small store is too few words to learn that."""

from functools import lru_cache

from memroute.text.stemming import dictionary_forms
from memroute.text.wordlists import FOREIGN_STOP_WORDS, QUERY_STOP_WORDS, word_set

EMPTY, EVERYDAY, FAMILIAR, DISTINCTIVE = range(4)

# Words of any conversation, and of any programming task.
_EVERYDAY_WORDS = word_set(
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
_FAMILIAR_WORDS = word_set(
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


@lru_cache(maxsize=4096)
def rarity_of(word: str) -> int:
    """Grade a folded word from `EMPTY` to `DISTINCTIVE`. It may be inflected."""
    is_stop_word = word in QUERY_STOP_WORDS or word in FOREIGN_STOP_WORDS
    if is_stop_word or "'" in word or (len(word) < 2 and word < "\u0500"):
        return EMPTY
    if "\u3041" <= min(word) <= max(word) <= "\u309f":  # hiragana alone is mostly grammar
        return EVERYDAY
    if word.isdigit():
        return EVERYDAY if len(word) < 3 or word.endswith("00") else FAMILIAR
    if word in _FAMILIAR_WORDS or not word.isascii():  # other languages have no list
        return FAMILIAR
    forms = dictionary_forms(word)
    if not _EVERYDAY_WORDS.isdisjoint(forms):
        return EVERYDAY
    return DISTINCTIVE if _FAMILIAR_WORDS.isdisjoint(forms) else FAMILIAR
