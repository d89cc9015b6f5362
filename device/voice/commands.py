"""The wordings of each command, in the notation of patterns.py. The usual ones come first.

Spelling is American, as the dictionary's is. A contraction also stands for its words in full.
"""

from device.voice.patterns import Notation

_notation = Notation(
    bit="a bit|a little [bit]|much|a lot|slightly|a touch|even|a tad|way",
    too="[a bit|a little [bit]|far|much|way] too",
    it_is="that's|it's|you're|this is|[the|your] (voice|speech|volume) is|that was",
    talk="speak|talk|say it|say things|read|go",
    voice="[the|your] (speech|voice|talking|speaking) [rate|speed]|the (rate|speed)",
    volume="[the|your] (volume|sound|voice)|it|yourself|that",
    want="i want|i need|i'd like|i'd prefer|i prefer|i'd rather have|can (i|we) have|could i have|give me|let's have",
    wish="i want to|i need to|i'd like to|i'd rather|i prefer to|can we|can i|let's",
    ask="tell me|do you know|let me know|i (want|need|would like) to know|remind me|show me|check|describe|any idea",
    moment="[for] (a|one) (moment|minute|second|sec|bit|while|little while|tick|mo|few minutes)|for now",
    trip="[the|this|my|our] (navigation|guidance|route|directions|trip|journey|instructions|walk|destination|guide)"
    "|guiding [me]|navigating|directing me|leading me|giving [me] (directions|instructions)",
    said="that|it|this|[the|that|your] last (instruction|thing|bit|one|message|direction|part|step) [you said]"
    "|the (instruction|instructions|message|directions)|what you [just] said|yourself",
    here="here|this (place|spot|location|position|room|point|one)|my [current] (location|position|place|spot)"
    "|where (i am|we are|i'm standing)|[the] current (location|position)|this|[the] (place|location|spot|position)",
    near="around [me|here|us]|near (me|here|us|by)|nearby|close (by|to me)|next to me|beside me|about"
    "|in this (room|area)",
    front="[up|straight|directly|just|right] ahead [of me|of us]|[right|up|directly|just] in front [of me|of us]"
    "|coming up [next|ahead]|next|in (my|the) (way|path)|before me|straight on",
    with_me="<near>|there|here|in the room|(in front|ahead) [of me]",
    goal="it|that|[the|my|our] destination|the end|there|the place",
    sign="[the|that|this|a|any] [door|room|nearest] (sign|signs|notice|label|text|writing|name plate|board|poster)"
    "|[the|that|this] (room|door) number",
    on_it="on (the|this|that) (door|sign|wall|board|notice)|here|there|in front of me|ahead",
    battery="[the|your|my] (battery|charge|power|batteries|juice) [level|life|status|percentage]",
    take="take|guide|lead|bring|get|walk",
    start="(where|the place) (i|we) (started|began|came from|came in|was|were|set off) [from|before]"
    "|[the|my|our] (start|beginning|starting point)",
    way_back="the [same] way [that] (i|we) came [in]|the same way|how (i|we) came|[to] <start>|again",
    detail="detail|details|information|info|description|descriptions|instructions|guidance|words|announcements",
    use="use|switch [back|over] to|change [back|it] to|go back to|<want>|<wish> use|set [it|the] [units] to|try"
    "|[just] say|i like|stick to|talk in|speak in|work in|put it in",
    tell="(give [me]|tell me|say|measure|count|use|announce|report|describe|do|read|put|show|set|change|switch|<want>)"
    " [the|my] [distances|distance|directions|it|them|turns|things|everything|units|how far [it is]|measurements]"
    "|distances|distance|directions|units",
    clock="[the|a] (clock|o'clock) [face] [directions|positions|system|mode|method|times|bearings|numbers|style|hours]",
    sides="[plain|simple|just] (left (and|or) right|lefts and rights|left right|sides) [directions|mode]",
    meters="meters|[the] metric [units|system|distances|measurements]",
    feet="feet [and inches]|[the] imperial [units|system|distances|measurements]",
    steps="[my] [own] (steps|paces|strides|footsteps)|step (counts|count|counting)",
    instead="instead|(instead of|not|rather than|not in) (<meters>|<feet>|<steps>|<clock>|<sides>)",
    stairs="[the|any|all] (stairs|steps|staircases|stairways|stair)",
    lift="[the|a] (lift|lifts|elevator|elevators)",
    climb="use|take|do|manage|climb|handle|go up",
    fine="fine|okay|all right|alright|allowed|good|no problem|not a problem",
    describe="describe [things|it|places|everything]|(give me|use|switch to|<want>)",
    someone="someone|somebody|a (person|man|woman|lady|friend|passer by)|this (person|man|woman|lady|gentleman)|he|she",
)


def _setting(choice: str) -> tuple[str, ...]:
    return (
        f"<use> {choice} [<instead>]",
        f"[in] {choice} [<instead>|only]",
        f"<tell> (in|as|using|by|with|to|like) {choice} [<instead>]",
    )


_WORDINGS = {
    "stop": (
        "stop|cancel",
        "[no] (stop|cancel|end|quit|abort|abandon|exit|finish|clear|drop) <trip>",
        "[no] (stop|cancel) [that|it|this|everything|here]",
        "never mind [that|<trip>]|forget [about] (it|that|<trip>)|i've changed my mind|i changed my mind",
        "quit|abort|end|halt|[that's] enough|(i'm|we're) (done|finished)|call it off|scrap that|scratch that|end it",
        "i don't (want|need) to go [there] [anymore|any more|after all]|i don't need (<trip>|you) [anymore|any more]",
        "<wish> (stop|cancel) [<trip>]|(turn|switch) off <trip>|no more <trip>|(you|we) can stop [<trip>]|stop talking",
        "stop (taking|leading|guiding) me [there]|(i'm|we're) (done|finished) with <trip>",
    ),
    "repeat": (
        "repeat [<said>] [again]",
        "say [<said>] (again|one more time|once more)",
        "what did you [just] say|what was <said> [again]|you said what",
        "again|pardon [me]|come again|one more time|once more|once again|sorry|what|i beg your pardon|say what",
        "i (didn't|couldn't|did not quite) [quite] (catch|hear|get|understand) (<said>|you)|i missed <said>",
        "(tell me|play|read|go over|give me|can i hear) [<said>] (again|one more time)",
        "(can|could) i (have|get|hear) <said> (again|one more time|once more)",
    ),
    "where": (
        "where [exactly] (am i|are we) [exactly|at the moment|standing|at|located|currently]",
        "<ask> where (i am|we are|i'm standing|this is)",
        "[what's|<ask>|give me|say] [my|our|the] [current] (location|position)",
        "(what|which) (room|place|floor|corridor|area|part of the building) (is this|(am i|are we) (in|on|at))",
        "where's (this|here) [place]|what's this (place|room) [called]|whereabouts (am i|are we)|locate me",
        "(i'm|we're|i think i'm) [a bit] lost|i (don't know|have no idea) where (i am|we are)|where have (i|we) got to",
        "<ask> (what|which) (room|floor|place) (this is|i'm (in|on))|where in the building (am i|are we)",
    ),
    "around": (
        "[<ask>] what's [there|here] <near>",
        "(look|have a look|take a look) (around|round|about) [me]|what's here|what's (round|surrounding) (me|here)",
        "[describe|tell me about|what are|scan|check] [my|the|our] surroundings|around me|nearby",
        "(describe|tell me about|scan) (the|this) (room|area|place|space|scene)|describe",
        "[is there] anything [interesting] <near>|(what|which) (places|rooms|things) are <near>",
        "what (can|do) you see [<near>]|what (have i got|do i have|else is) <near>|<ask> what you [can] see",
    ),
    "ahead": (
        "[<ask>] what's [that|there] <front>",
        "[is [there]] (anything|something|any obstacles) (<front>|blocking (my|the) (way|path))",
        "are there [any] obstacles [<front>]",
        "(look|check|scan|describe) [the (way|path)] <front>|ahead|what lies <front>|what comes next",
        "is (the (way|path)|it|my (way|path)) [ahead] clear [<front>]|what (can|do) you see <front>",
        "what am i (facing|walking (towards|toward|into)|looking at|heading (towards|for)|coming up to)",
    ),
    "who": (
        "[<ask>] who's <with_me>",
        "[is [there]|(can|do) you see] (anyone|anybody|someone|somebody) [else] <with_me>",
        "(are there [any]|any|how many) people [are] <with_me>",
    ),
    "how_far": (
        "how far [away] [is <goal>] [away] [to go|left|from here|to <goal>]",
        "how much (further|farther|longer|more|distance) [is it|is there|is left] [to go|to <goal>|to walk]",
        "(are we|am i) [nearly|almost|getting] (there|close|near|closer) [yet]"
        "|is it [much|very|still] (far|further|farther)",
        "how (far|long|much (further|farther|longer)) (do (i|we) [still] (have|need)|have (i|we) [still] got)"
        " [left] [to go|to walk]",
        "how (far|long) [to go|left|is left|(until|till|before) (i|we) (get there|arrive)|will it take]",
        "[what's the|<ask> the] [remaining] distance [left|remaining|to go|to <goal>]|<ask> how far [it is|to go]",
        "how many [more] (meters|feet|steps) [are] [left|to go|more|is it|away]|how (close|near) (am i|are we|is it)",
        "is (it|there) (far|a long way|much further) [to go]|how far [away] (am i|are we) [from <goal>]"
        "|how much is [there] left [to go]",
    ),
    "pause": (
        "pause [<trip>|it|that|here] [<moment>]",
        "(wait|hold on|hang on|hold it|hold up) [here|there] [<moment>]|(just|give me) <moment>"
        "|one (moment|second|minute)",
        "(stop|be quiet|quiet|stop talking|hush|stay quiet|hold|stop <trip>|mute) [just] <moment>|be quiet|mute",
        "put (it|<trip>) on (hold|pause)|(hold|suspend) <trip>|<wish> (pause|rest|wait) [<moment>]"
        "|<wish> stop <moment>",
        "([<wish>] take|<want>|i'm taking) a [short|quick|little] (break|rest|breather)|i need <moment>"
        "|let me (rest|stop|catch my breath) [<moment>]",
    ),
    "resume": (
        "(resume|continue) [[with] <trip>]",
        "(carry on|go on|keep going|keep on|proceed) [[with] <trip>]|keep <trip>",
        "let's (go|continue|carry on|(keep|get) (going|moving|walking)|move|go on|move on|resume) [again]"
        "|off we go|on we go",
        "[i'm|we're] ready [to (go|continue|carry on|go on|move)] [again]|i'm back|go",
        "(start|restart) (<trip> [again]|again)|unpause|un pause|<wish> (continue|carry on|resume|keep going)",
        "(pick up|carry on|continue|resume) [from] where (we|you|i) (left off|stopped|were)"
        "|you can (continue|carry on)",
    ),
    "back": (
        "<take> (me|us) back [<way_back>]",
        "[<wish>] (go|head|get|walk|turn) back [<way_back>]|back [<way_back>]",
        "[<wish>|help me] (retrace|reverse|trace back) [my|our|the] (steps|route|path|way|footsteps)|backtrack|retrace",
        "(return [me]|go|<take> me) to <start>|return [<way_back>]|how do i get back [<way_back>]",
        "([show me|find] (the|my)|help me find (my|the)) way back|help me (get|go) back"
        "|turn (around|round) and go back",
    ),
    "remember": (
        "(remember|save|mark) <here> [for later|as a place]",
        "(bookmark|store|note|pin|record|tag|keep|memorize|add) <here> [for later|as a place|to my [saved] places]",
        "(drop|put|set|add|leave|place) a (pin|marker|bookmark|waypoint) [here]|make a note of <here>|remember|save",
        "<wish> (remember|save|mark) <here>|don't forget <here>"
        "|i want to (come back here|find this place) [later|again]",
    ),
    "read_sign": (
        "read [me|out] <sign> [<on_it>] [out|aloud|out loud|to me]",
        "what does (<sign>|it|that|this|the door) [<on_it>] (say|read) [<on_it>]",
        "[<ask>|read [me]] what's (written|printed) <on_it>|what's on (the|this|that) (door|sign)"
        "|what's (written|<sign>) [<on_it>]",
        "read [this|that|it|the door] [out|to me]|(<ask>|read [me]) what (<sign>|it|that|this) says",
        "is there (<sign>|anything written) [<on_it>]|(scan|check|look at) <sign>|what sign is (this|that)",
        "what's <sign> (say|saying)",
    ),
    "battery": (
        "[check] <battery> [check|left|remaining|report]",
        "how much <battery> [is (left|there [left]|remaining)|(do (i|you|we) have|have (i|you|we) [got]) [left]|left]",
        "(how's|what's|tell me|how are) <battery> [doing|at|like|looking|holding up|left|on]",
        "is <battery> [getting|running] (low|okay|full|charged|flat|out|dying|all right)|how (full|low) is <battery>",
        "how long (will|does) <battery> last|(do|does) (i|you|it) need (charging|to charge|a charge|to be charged)",
        "(are you|am i|is it) (charged|running (low|out) [(on|of) <battery>]|low on <battery>)"
        "|how charged (are you|is it)",
        "(do (i|you) have|have (i|you) got|is there) enough <battery> [left]"
        "|what (percent|percentage) is <battery> [at|on]",
    ),
    "faster": (
        "[<talk>] [<bit>] (faster|quicker|more quickly)",
        "speed (up [<voice>]|(it|things|<voice>) up) [<bit>]|hurry up|(pick up|increase) the pace",
        "(increase|raise) <voice>|faster (speech|voice)|make (it|<voice>) [<bit>] (faster|quicker)|<voice> faster",
        "[<it_is>|you (talk|speak)] [talking|speaking|going] <too> (slow|slowly)|you can <talk> faster",
    ),
    "slower": (
        "[<talk>] [<bit>] (slower|more slowly|slowly)",
        "slow (down [<voice>]|(it|things|<voice>) down) [<bit>]|not so (fast|quick|quickly)|i can't keep up",
        "(decrease|reduce|lower) <voice>|slower (speech|voice)|make (it|<voice>) [<bit>] slower|<voice> slower",
        "[<it_is>|you (talk|speak)] [talking|speaking|going] <too> (fast|quickly|quick)|don't <talk> so (fast|quickly)",
    ),
    "louder": (
        "[<talk>|be] [<bit>] (louder|more loudly)",
        "(turn|put|crank|bump) (<volume> up|up <volume>) [<bit>]|(volume|speak|sound) up [<bit>]",
        "(increase|raise|boost|up) <volume> [<bit>]|[<bit>] (more|higher) volume|make <volume> [<bit>] louder",
        "i (can't|can (barely|hardly)) hear [you|it|that|anything] [very well|properly|well]",
        "[<it_is>] [talking|speaking] <too> (quiet|soft|quietly|low|faint)|not loud enough|<want> it louder",
    ),
    "quieter": (
        "[<talk>|be] [<bit>] (quieter|softer|more (quietly|softly)|quietly|softly)",
        "(turn|put|keep|bring) (<volume> down|down <volume>) [<bit>]|(volume|sound|quiet|quieten) down [<bit>]",
        "(lower|decrease|reduce|drop) <volume> [<bit>]|[<bit>] less (volume|loud)"
        "|make <volume> [<bit>] (quieter|softer)",
        "[<it_is>] [talking|speaking] <too> (loud|loudly)|<it_is> <bit> loud",
        "not so loud|(don't|no need to) shout|stop shouting",
    ),
    "more_detail": (
        "[<want>|tell me|use|add|give] [<bit>|some] (more|extra) <detail>",
        "(tell me|say|talk|explain|describe) [<bit>] more [often|as (we|i) (go|walk)]|tell me everything",
        "[be|make it] [<bit>] more (detailed|verbose|descriptive|talkative|specific|chatty)|verbose [mode]",
        "(go into|explain in) more detail|(increase|raise|turn up) [the] (detail|verbosity) [level]",
        "[<want>] (all the|longer|fuller|more detailed) <detail>|full detail|[that's] not enough <detail>",
    ),
    "less_detail": (
        "[<want>|tell me|use|give] [<bit>] (less|fewer) <detail>",
        "(tell me|say|talk|speak|explain) [<bit>] less [often]|keep it (short|brief|simple|shorter)",
        "[be|make it] [<bit>]"
        " (less (detailed|verbose|talkative|chatty|wordy)|brief|briefer|shorter|more (brief|concise))",
        "(just|only) [give me|tell me] the (essentials|basics|important (things|bits|stuff))|(brief|short) mode",
        "(decrease|reduce|lower|turn down|cut [down]) [on] [the] (detail|details|verbosity|chatter) [level]",
        "[that's|you're giving me|not|i don't need] (too|so) (much|many) (<detail>|talking)|[<want>] shorter <detail>",
        "(you talk|you're talking|don't talk|stop talking|don't say) (too|so) much|less (talk|talking|chatter)",
    ),
    "help": (
        "help [me] [out]",
        "what (can|do|should) i (say|ask [you] [for]|do|tell you) [to you|here]|what (can|do) you (do|understand)",
        "[what are|list|tell me|show me|give me|read] [the|my|your|a list of] [available|voice] (commands|options)",
        "<want> [some] (help|assistance)|how (does (this|it) [thing] work|do you work|do i (use|work) (this|you|it))",
        "(what|which) (commands|things) (are there|can i (use|say)|do you (know|understand)|are available)",
        "<ask> (what (i can (say|ask)|you can do)|how (to use (this|you|it)|this works))|help menu",
        "i don't know what to (say|do|ask)",
    ),
    "yes": (
        "yes",
        "yeah|yep|okay|sure|yup|correct|all right|alright|right|uh huh|aye",
        "(that's|it's) (right|correct|it|the one|fine|good)|go ahead|do it|please do|go for it|that one|let's do it",
        "confirm|confirmed|affirmative|absolutely|definitely|exactly|of course|certainly|indeed|sounds good|fine|it is",
        "yes (do that|i do|i am)|that's what i (want|said|meant)",
    ),
    "no": (
        "no",
        "nope|nah|negative|wrong|incorrect|no way",
        "(that's|it's) (wrong|incorrect|not (right|it|correct|the one|what i (said|meant|want|wanted|asked for)))",
        "not (that [one]|there|really|now|quite|at all|right|yet)|wrong (one|place|room)|(definitely|certainly) not",
        "don't [do that]|i (don't think so|didn't (say|mean) that|don't want that)|absolutely not",
        "(that|it) isn't [right|it|correct]|it's not|no i don't|that's the wrong (one|place|room)",
    ),
    "directions": (
        "[take|follow|listen to|record|hear|get] [some|these|the|this|his|her|their|spoken] directions [mode]",
        "(i have|i've got|i've been given|i was given|i got|here are|here come|these are) [some|the] directions"
        " [for you|to follow|from <someone>]",
        "(i'll|i'm going to|i'm about to|let me|<wish>) (give [you]|dictate|tell you|say|read [you]|enter|follow)"
        " ([some|the] directions|the (way|route)|a route)",
        "(<someone> (is going to|will|wants to|is about to)|someone's (going|about) to) (give|tell) [you|me|us]"
        " ([some|the] directions|the (way|route)|how to get there)",
        "<someone> (is giving|gave|has given|has|told) [me|you] ([some] directions|the way)"
        "|dictate [a route|directions]",
        "(take down|listen for|get ready for|start) [some|these] directions|(listen to|follow) <someone>|dictation",
        "(take|follow|listen to) [the|some] directions from <someone>|listen to (this|the way)",
        "[<wish>] follow (someone's|somebody's|these|some|the) directions [i give you]",
        "(someone's|somebody's) giving (me|you) directions",
    ),
    "use_clock": _setting("<clock>"),
    "use_sides": (*_setting("<sides>"), "(no [more]|don't use|stop using|turn off) <clock>|[just] tell me <sides>"),
    "use_metres": _setting("<meters>"),
    "use_feet": _setting("<feet>"),
    "use_steps": (*_setting("<steps>"), "count [the] <steps> [<instead>]|(use|tell me|give me) the number of steps"),
    "avoid_stairs": (
        "[<wish>] (avoid|no [more]|skip|without) <stairs>",
        "(don't|never|i (can't|don't [want to]|would rather not)|i'd rather not) (<climb>|want|like) <stairs>",
        "<lift> only|[only|always] (use|take) <lift> (only|instead [of <stairs>]|not <stairs>)"
        "|(only|always) [use|take] <lift>",
        "[<want>|use|find|take] [a|the] (step free|stair free|accessible) [route|routes|way|access] [only]",
        "(keep [me]|stay) (away from|off) <stairs>|(don't|never) (take|send) me (up|down|on|by|via) <stairs>",
        "[<want>|find] [a] (route|routes|way) (without|with no|that avoids) <stairs>|[i] prefer <lift>"
        "|use (lifts|elevators)",
        "<stairs> are (difficult|hard|a problem|too (hard|much)|not okay)|i'd rather (take|use) <lift>",
    ),
    "allow_stairs": (
        "(allow|include|permit|enable) <stairs> [again]",
        "<stairs> (are|is) <fine> [again|with me|by me]|stairs (allowed|okay)",
        "(i|you|we) can <climb> <stairs> [again]|use (stairs|the stairs) [again]",
        "i don't mind [using|taking] <stairs>|i'm (<fine>|happy) (with|to <climb>|on|taking|using) <stairs>",
        "(stop avoiding|don't avoid|no need to avoid|you don't (need|have) to avoid) <stairs> [anymore|any more]",
        "it's <fine> to <climb> <stairs>",
    ),
    "describe_concise": (
        "[<describe>] (concise|short|brief|shorter) (descriptions|description|style)",
        "describe [things|it|places] (briefly|concisely)|[be] concise [mode]"
        "|(keep|make) [the|your] descriptions (short|brief|shorter|concise)",
    ),
    "describe_detailed": (
        "[<describe>] (detailed|full|long|rich|richer) (descriptions|description|style) [with (color|colors)]",
        "describe [things|it|places|everything] (in [full] detail|fully|with (color|colors))"
        "|(include|mention|describe) [the] colors",
    ),
    "describe_no_colour": (
        "[<describe>] [detailed] [descriptions] (no|without|with no) (color|colors) [in [the|your] descriptions]",
        "(don't (mention|describe|use|tell me [about])|leave out|skip|stop mentioning) [the|any] (color|colors)",
        "leave [the] (color|colors) out|i don't (need|want) [the|any] (color|colors)",
    ),
}
COMMANDS = {intent: _notation.choice(*wordings) for intent, wordings in _WORDINGS.items()}

# For wordings that are not listed: one of these is enough, if every other word is one of phrases.FILLERS.
_KEYS = {
    "stop": "cancel|(stop|end|quit) [the] (navigation|guidance|guiding|route|navigating)",
    "repeat": "repeat|(say|hear) <said> again|last instruction",
    "where": "where (am i|are we|i am|we are)|[current] (location|position) is|(what|which) (room|floor) (am i|are we)",
    "around": "surroundings|(around|near) (me|us)|what's (nearby|around)",
    "ahead": "ahead of (me|us)|in front of (me|us)|(what's|anything) (ahead|coming up)",
    "how_far": "how far|how much (further|farther|longer)|distance (left|remaining)|(nearly|almost) there",
    "pause": "pause",
    "resume": "resume|continue|carry on",
    "back": "retrace [my|our] [steps]|[back] the way (i|we) came|back to <start>",
    "remember": "(save|mark|bookmark|remember) (this (place|spot|location|position)|where (i am|we are))",
    "read_sign": "(read|what's on|what does) [me|out] <sign>|sign says",
    "battery": "battery [level|life|left|low|status]",
    "faster": "faster|speed [it] up|quicker",
    "slower": "slower|slow [it] down|more slowly",
    "louder": "louder|volume up|speak up|turn it up",
    "quieter": "quieter|volume down|softer|turn it down|more quietly",
    "more_detail": "more (detail|details|information|detailed)",
    "less_detail": "(less|fewer) (detail|details|information|detailed)",
    "help": "[voice] commands",
    "use_clock": "clock (face|directions|positions)|(use|as|by) [the|a] clock",
    "use_sides": "left and right|lefts and rights",
    "use_metres": "(in|use|to|prefer) meters|metric",
    "use_feet": "(in|use|to|prefer) feet|imperial",
    "use_steps": "in (steps|paces)",
    "avoid_stairs": "avoid <stairs>|step free",
    "allow_stairs": "allow <stairs>|<stairs> are <fine>",
}
KEYS = {intent: _notation.choice(wordings) for intent, wordings in _KEYS.items()}
