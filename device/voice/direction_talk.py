"""How directions tend to be worded, for dictation to expect. Model-written; the notation is in voice/patterns.py."""

from device.voice.patterns import Notation

NAME, NAME_IS = "NAME", "NAME_IS"  # stand for any place, as in "the NAME" and "the NAME's on the left"

_notation = Notation(
    side="(left|right)|(right|left)",
    nth="first|second|next|third|fourth|last|fifth|sixth",
    hall="corridor|hallway|hall|passage",
    units="one|two|three|four|five|six|seven|eight|nine",
    number="(ten|twenty|fifteen|thirty|five|forty|fifty|sixty|twelve|eighty|seventy|ninety|a hundred)|<units>"
    "|(twenty|thirty|forty) <units>|eleven|thirteen|fourteen|sixteen|seventeen|eighteen|nineteen|a dozen",
    distance="[about|maybe|roughly|around|a good|another] <number> (meters|feet|steps|paces|yards) [or so]"
    "|(a few|a couple of) (steps|meters|yards|paces)",
    aside="on (the|your) <side>|on the <side> hand side|[off] to (the|your) <side>|on (that|the) [same] side",
    stairs="the (stairs|staircase|stairwell|top of the stairs|lift|elevator|steps|lifts)",
    place="the NAME|NAME",
    end="the [very|far] end [of (the|this|that) (<hall>|one)]|the (dead end|wall|bottom|top|end wall)",
    junction="the (junction|corner|t junction|t|next junction|intersection|crossroads|bend|crossing|next corner"
    "|turning|side <hall>)|(a|another) (junction|<hall> [off] <aside>|t junction|corner|side <hall>|crossroads|t)"
    "|the <nth> (junction|turning|<hall>|intersection|turn|opening|one) [<aside>]",
    door="the <nth> [open] (door|one|room) [<aside>]|the (door|one)|(two|three) doors (down|along)",
    mark="<place>|<end>|<junction>|<stairs>",
    just="just|right|a (bit|little)|straight|immediately",
    where="<aside>|[<just>] (after|past|before|beyond) (<place>|<junction>|<stairs>|that|it|them)|at (<end>|<junction>)"
    "|<distance> [along|down|on|further on|up]|(opposite|by|next to|across from|near|with) (<place>|<stairs>)"
    "|straight (ahead|on|in front of you)|(right|just) (there|here|up here|in front of you)|dead ahead|behind you"
    "|(immediately|straight away) <aside>|a (little|bit) (further|farther) [on|along]|(a|quite a) long way [down]",
    go="go|keep going|walk|carry on|head|keep walking|continue|follow (the|this|that) <hall>|follow it|keep|keep on"
    "|stay on this <hall>",
    on="straight [on|ahead|down]|(down|along|up) [here|there|(this|the|that) <hall>]|all the way [down|along|up]"
    "|the whole way [down]|on|back",
    until="(until|till) (you (get to|reach|hit|come to|see|pass) <mark>|you can't go any (further|farther)"
    "|(it|the <hall>) (ends|turns|bends|runs out|stops) [<side>]|<mark>|you've passed <place>|you run out of <hall>)",
    passed="<place> [<aside>] [and <place>|<place> and <place>]|<junction>|<stairs>|the <nth> <side>"
    "|(two|both|a couple of) (turnings|junctions|side corridors|doors)|a (shut|closed) door",
    walk="<go> [<on>] (to <mark>|past <passed>|<until>|[for] <distance>|as far as (you can|<mark>|it goes)"
    "|(over|across|through) <junction>|towards <mark>)|<go> <on>|(past|you'll pass|pass|ignore|skip) <passed>"
    "|<on> [to <mark>]|(you'll (see|come to|find|get to)|there's) <mark> [<aside>]"
    "|it's (a long (way|straight bit)|quite a (long way|walk)|<distance> [in all])|(up|down|back) to <mark>"
    "|there's stairs going down [<where>]|go [on] [up] to where the stairs are|away from <stairs>",
    veer="(turn|go|turn|head) <side>|<side>|take (the|your) <nth> (<side>|(turning|<hall>|one) <aside>)"
    "|(take|make|hang) a <side>|<nth> <side>|[turn|go] <side> again|follow (it|the <hall>) (round"
    "|around) [to the <side>]"
    "|[go] (round|around) the corner [to the <side>]|take that [one]|the <hall> (turns|bends|goes) <side>"
    "|follow the <hall> <side>|take the <nth> [one]|(immediately|straight away) <side>|turn <side> sorry <side>",
    turn="<veer> [at <mark>|[just] after <place>|there|out of (<place>|the door|here)|into <place>|just up here"
    "|as you (leave <place>|come out)]"
    "|(at <mark>|when you (get to|reach) <mark>|after (<place>|<distance>)|once you're past <mark>) <veer>",
    begin="(go|come) out [of (here|<place>|the (door|room))]|out [of] (the door|<place>)|turn (around|round)"
    "|[oh] you're (going|facing) the wrong way|it's behind you|(for|you want|to get to) (<place>|<stairs>)"
    "|as you (leave|come out)|(leave|exit) <place>|you (need|want) to",
    goal="([the] NAME_IS|it's|<place> (is|will be)|that's|<stairs> (are|is|will be)|they're) (<where>|<door>) [<where>]"
    "|it's (<junction>|<end>) [<where>]|(stop|wait) (at <mark>|there|where (a|the) <hall> (goes off|branches off"
    "|turns))"
    "|you'll find <place> <where>|(<door> is|that's|you want) <place>|you're there|that's (it|the spot|the place)"
    "|<stairs> [go down] <where>|<end>|<door> [<where>]|that (corner's|junction's) the spot|it's that (corner"
    "|junction) [<where>]",
    chat="okay|so|um|oh|sure|yeah|well|right|uh|all right|sorry|no|i mean|actually|just|you can't miss it|careful"
    "|if you (get to|reach|hit|see) <mark> you've (gone too far|missed it)|don't (take the <nth> <side>|go down them"
    "|turn)"
    "|not the <nth> <side>|it's not far|i think|let me think|love|mate|hmm|pretty much|all that|be careful"
    "|it's a bit of a walk|mind the stairs",
    joint="and|then|(and then|and)|and just|so",
)
TALK = _notation.choice(
    "[<chat>] [<begin> [<joint>]] (<turn>|<walk>) [<joint>] (<walk>|<turn>) [[<joint>] (<turn>|<walk>)] [<joint>] "
    "(<goal>|<walk>) [<chat>]",
    "[<chat>] [(<walk>|<turn>) [<joint>]] <goal> [<walk>] [<chat>]",
)
