"""How people put a route when nobody gives them a form. The notation is `wording`'s."""

OTHER = "blah"  # stands for any word that the model will not know

KINDS = {
    "arch": "(arch|arch|arches|archway|gate|gateway|portal|arc|arched (gate|monument|structure))",
    "castle": "(castle|castle|fortress|fort|stronghold|chateau|fortification|manor|bastion)",
    "church": "(church|church|chapel|cathedral|abbey|basilica|parish church|minster|church spire)",
    "dome": "(dome|dome|cupola|planetarium|mosque|(domed|round) (building|roof|structure|thing))",
    "factory": "(factory|factory|plant|works|warehouse|refinery|foundry|workshop"
    "|(industrial|manufacturing) (plant|site|works|building|complex))",
    "lighthouse": "(lighthouse|lighthouse|beacon|(light|beacon|lamp|signal) tower|harbour light)",
    "pagoda": "(pagoda|pagoda|temple|shrine|(asian|chinese|japanese|buddhist) (temple|tower)"
    "|(tiered|layered) (temple|tower))",
    "pyramid": "(pyramid|pyramid|ziggurat|triangle|(triangular|pyramidal) (thing|structure))",
    "silos": "(silo|silos|silos|cylinders|grain (silo|tower|towers|bins|store|elevator|tanks)"
    "|storage (silos|bins|towers)|(cluster|group|set) of silos)",
    "skyscraper": "(skyscraper|skyscraper|highrise|high rise|sky scraper"
    "|(office|apartment) (block|building|tower))",
    "water tower": "(water tower|water tower|water tank|reservoir|cistern|tank on (legs|stilts)"
    "|(elevated|raised) (water |)tank)",
    "windmill": "(windmill|windmill|mill|turbine|dutch mill)",
}
FEATURES = {
    "arch": "((four |)(legs|columns|pillars)|(a|the) (gap|opening|hole) (in the middle|through it)"
    "|a (flat|level) (top|roof))",
    "castle": "((thick|heavy|chunky|stout) walls|(turrets|towers) (at|on) (its|the) corners"
    "|battlements|turrets)",
    "church": "((a|the) (pointy|sharp|tall) (spire|steeple)|(a|the) cross( up top|)|the belfry)",
    "dome": "((a|the) (rounded|curved|round) (roof|top)|(a|the) (broad|wide) (base|bottom))",
    "factory": "((three |)(chimneys|stacks|smokestacks)|(a|the) (flat|low) (roof|top|hall))",
    "lighthouse": "((dark |black |)(stripes|bands|rings)|(a|the) (lamp|lantern|light) (up|on) top)",
    "pagoda": "((layered|tiered|stacked) roofs|(several|many) (levels|layers|tiers)|broad eaves)",
    "pyramid": "((slanted|sloping|sloped) (sides|faces)|(a|the) (pointy|pointed|sharp) (top|tip))",
    "silos": "((domed|rounded|round) (caps|lids|tops)|(smooth|plain) (sides|walls)|three tubes)",
    "skyscraper": "((lots of|all the|loads of|rows of) (windows|floors|storeys)"
    "|(a|the) (mast|antenna|aerial) on top)",
    "water tower": "((skinny|thin|spindly|four) legs|stilts|(a|the) round (tank|top))",
    "windmill": "((long|big|wide|crossed) (blades|sails|arms|vanes)|blades like a cross)",
}
COLOURS = {
    "red": "(ruby|maroon|cherry|reddish|burgundy|brick red|dark red|bright red)",
    "orange": "(tangerine|orangey|copper|rust|peach|pumpkin|bright orange)",
    "yellow": "(lemon|mustard|yellowish|canary|gold|golden|dark yellow)",
    "green": "(lime|jade|greenish|olive|mint|grass green|dark green)",
    "blue": "(azure|sapphire|bluish|indigo|(navy|dark|deep|royal|sky|cobalt) blue)",
    "purple": "(lilac|lavender|plum|mauve|purplish|violet|bright purple)",
    "pink": "(pinkish|rosy|salmon|magenta|fuchsia|(rose|hot|pale) pink)",
    "white": "(cream|snowy|whitewashed|pale|pearl|(snow|off|ivory) white)",
}
ADJECTIVE = (
    "(big|big|large|tall|huge|giant|enormous|gigantic|great big|little|small|smallish|tiny|short"
    "|medium|medium-sized|mid-sized|average|nearest|closest|far|old|nice|pretty|obvious|pointy"
    f"|striped|flat-topped|thick-walled|round|next|other|bright|dark|{OTHER}|{OTHER})"
)
NAMES = [
    *["{colour} {kind}"] * 12,
    *[f"{ADJECTIVE} {{colour}} {{kind}}"] * 5,
    f"{ADJECTIVE} {ADJECTIVE} {{colour}} {{kind}}",
    f"{{colour}}(, {ADJECTIVE}|-colored|-coloured|-painted) {{kind}}",
    "{kind}(, the {colour} one| - {colour}|, it's {colour}| that's {colour}| painted {colour}"
    "| with the {colour} (paint|walls)| of {colour} (color|colour)| in {colour})",
]
DETAIL = (
    "( with| with|, the one with|, the one with|, it has| that has|, you know, with) {feature}",
    f"(, the {ADJECTIVE} one|, (you |)can't miss it| (that |)(you can't miss|stands out)| nearby"
    f"| close by| over there| in the distance| way off|, it's (pretty|quite|really) {ADJECTIVE}"
    "| among the (grey|gray|brown|plain) (houses|buildings|blocks)| past the (trees|rooftops))",
)

_BIT = (
    "(a (bit|little|touch|tad|hair|smidge|notch|fraction|shade|little bit|small amount)"
    "|slightly|just a (bit|touch|little)|gently|some|somewhat)"
)
_HARD = "(hard|hard|sharp|sharply|sharply|tight|tightly|way|right round|a lot|well|steeply|far)"
_SWING = (
    "(turn|turn|turn|turn|turn|swing|bank|yaw|come|go|go|head|rotate|pivot|wheel|cut|break|steer"
    "|face|whip|crank it|peel off|spin|hook|curve|point yourself|pan|swerve|swivel|turning)"
)
_SIDE = (
    "({side}|{side}|{side}|{side}|{side}|to the {side}|to your {side}|to {side}|(a|)round to the "
    "{side}|on the {side} side|{side}ward|(to |){nautical}|{clock})"
)
_SIZE = {
    1: "(slight|slight|small|gentle|soft|little|shallow|tiny|easy|half)",
    2: "(|||||||normal|quick|plain|proper)",
    4: "(sharp|sharp|hard|hard|tight|big|strong|steep|really (tight|sharp)|wide|hairpin)",
}
# By sharpness, as in `wording`: as a thing, as an order, and as where the landmark lies.
A_TURN = {
    sharpness: f"(a|a|a|a|one|another|one more) {size} {{side}}(|| turn| turn|-hander|-hand turn)"
    for sharpness, size in _SIZE.items()
} | {5: "(a u-turn|a 180|a one-eighty|an about-face|a half turn|a full turn around)"}
_MAKE = "(take|take|make|make|hang|do|pull|execute|perform|start with|it's|you need|there's)"
TURN = {
    1: f"((bear|veer|ease|edge|nudge|lean|angle|drift|tilt|adjust|inch) (|{_BIT} ){_SIDE}"
    f"|{_SWING} ({_BIT} {_SIDE}|{_SIDE} {_BIT})|{_BIT} {_SIDE}|{_MAKE} {A_TURN[1]}"
    f"|{_SIZE[1]} {{side}})",
    2: f"({_SWING} {_SIDE}|{_SWING} {_SIDE}|{_SWING} {_SIDE}|{_MAKE} {A_TURN[2]}"
    f"|{_MAKE} {A_TURN[2]}|{{side}}|{{side}} turn|(|{_SWING} ){{side}} (again|once more))",
    4: f"({_SWING} {_HARD} {_SIDE}|{_SWING} {_SIDE}(,|) {_HARD}|{_MAKE} {A_TURN[4]}"
    f"|{_SIZE[4]} {{side}}(| turn))",
    5: "((turn|spin|swing|flip|come|whip) (all the way |right |completely |)(around|round|about)"
    f"|(reverse|flip) (course|direction|your heading)|{_MAKE} {A_TURN[5]}|about(-face| turn)"
    "|double back|face the (other|opposite) way|turn 180( degrees|)|look behind you"
    "|you're facing the wrong way, (so |)turn around)",
}
_ON = "(on|on|to|to|over on|over to|off to|out to|round to) (your|the) {side}(|||-hand side| side)"
WHERE = {
    0: "((dead|straight|right|directly|just|up|) ahead( of you|)|(right|straight|directly|) in "
    "front( of you| of us|)|at (12|twelve) o'clock|on the nose|before you)",
    1: f"({_BIT} ({_ON}|{{side}}|{{side}} of (centre|center|your nose))|(up |)ahead (and |){_ON}"
    f"|{_ON}|just {{side}} of (centre|center|ahead))",
    2: f"({_ON}|{_ON}|{_ON}|{_ON}|to {{nautical}}|at {{hour}} o'clock)",
    4: f"((way|far|well|hard|sharply) {_ON}|behind you (and |){_ON}|over your {{side}} shoulder"
    f"|{_ON})",
    5: "((right |directly |)behind (you|us)|at your (back|rear|six)|back the other way|astern)",
}
SIDES = {
    "left": {"nautical": "port", "clock": "(counterclockwise|anticlockwise)", "hour": "(9|nine)"},
    "right": {"nautical": "starboard", "clock": "clockwise", "hour": "(3|three)"},
}
_HEIGHT = "(altitude|height|elevation)"
RISE = {
    True: f"(climb|climb|climb|ascend|rise|lift|up|(go|come|get|pop|drift|move|fly|pull|bump it) "
    f"(up|up|higher|up higher)|(gain|get|add|increase|pick up|grab) (some |a little |a bit of "
    f"|more |your |){_HEIGHT}|(more|a little more) {_HEIGHT}|higher|you're too low, so climb)",
    False: f"(descend|descend|drop|dip|sink|down|(go|come|get|ease|drift|move|fly|drop|bring it) "
    f"(down|down|lower|down lower)|(lose|shed|reduce|decrease|drop|lower) (some |a little "
    f"|a bit of |your |){_HEIGHT}|less {_HEIGHT}|lower|you're too high, so come down)",
}
A_LITTLE = f"({{verb}} {_BIT}|{{verb}} {_BIT}|{_BIT} {{verb}}|(small|slight|short|gentle) {{noun}})"
RISING = {True: "(climbing|rising|ascending)", False: "(descending|dropping|sinking)"}
A_RISE = {True: "(climb|ascent|rise)", False: "(descent|drop|dip)"}

_MOVE = (
    "(go|go|go|fly|fly|fly|head|get|run|shoot|pop|push on|carry on|keep (on|going)|continue|zip"
    "|cruise|proceed|make your way|get yourself|take (me|us|it)|bring (it|the drone)|drift|move"
    f"|press on|come|travel|track|route|transit|hop|swing by|you go|we go|{OTHER})"
)
_TO = (
    "(to|to|to|to|to|to|for|toward|towards|at|(over|up|out|across|on|straight|direct|directly"
    "|straight on|right up|all the way) to|straight (at|for|toward)|as far as"
    "|(until|till)(| you're (at|near|by)| you (reach|hit|get to|see|come to)))"
)
_VISIT = (
    "(visit|find|reach|hit|approach|check out|inspect|look at|do|pick out|seek out|locate|target"
    "|make (a beeline |)for|aim (at|for)|keep an eye out for|line up (on|with)|close in on"
    "|(let's|I'd like to|I want to) see|(I want|I need|get|I'd like) a (shot|photo|picture) of)"
)
GO = (
    f"({_MOVE} {_TO}|{_MOVE} {_TO}|{_MOVE} {_TO}|{_MOVE} {_TO}|{_VISIT}|{_VISIT}"
    "|(on|over|straight on|straight|direct|inbound|onward|off) to)"
)
GO_THERE = (
    f"({_MOVE} (there|there|over|over there|{_TO} (it|that|that one|them))|{_VISIT} (it|that)"
    "|off you go|over you go|that's (next|the one)|go)"
)
_HOLD = (
    "(stop|stop|stop|hover|hold|wait|park|pull up|finish( up|)|end( up|)|wind up|wrap up|loiter"
    "|settle|sit tight|stay( put|)|remain|brake|stand by|hang (out|around)|float|rest|halt"
    "|hold (position|station|still)|call it (done|a day|quits)|wait for me|you can stop)"
)
STOP_AT = (
    f"({_HOLD} (at|at|at|by|near|next to|beside|alongside|in front of|with|(just |)before"
    "|(just |)short of|(when|once) you (reach|get to|are at)|outside|facing)"
    "|(the (route|trip|flight|mission|run)|it) (ends|finishes|terminates) at"
    "|(the|your|our) ((last|final) (stop|waypoint|target)|destination|goal|endpoint) is"
    "|don't stop (till|until)|I (need|want) you (holding |waiting |hovering |)(at|by|near))"
)
ENDING = (
    f"({_HOLD}|{_HOLD}|{_HOLD} (there|there|by it|next to it|nearby|on arrival|(when|once) you're "
    "(there|near|close))|(you're |we're |all |job |)(done|finished)|that's (it|all|the lot)"
    "|(that's|which is|that will be|it's) (the|your|our) (end|finish( line|)|last stop|destination"
    "|goal|end of the (line|route|trip))|(that's |which is |)where (we|you|it) (stop|end|finish)"
    "|end of (run|route|mission)|don't (go anywhere|move) after that|mission (complete|over)"
    "|go no (further|farther)|you've (made it|arrived))"
)
SEEING = (
    "(there's|there is|there should be|you'll (see|have|find|spot|notice)|you've got|you have"
    "|(do you |can you |)(see|spot)|you (should|ought to|will|can) (see|spot|find)|look (at|for))"
)
LIES = "(is|is|is|'s|will be|should be|will then be|stands|sits|lies|are|ought to be|)"
LEADS = (
    "((gets|takes|brings|leads|will (bring|take|get)|should (bring|take|get)) you to|to|for"
    "|lines you up with|puts you at|and on to|and you're at)"
)
WANTED = (
    "(I (want|need)|(I'd like|I want) to see|we (need|want) to (get to|reach|end up at)|target:"
    "|(the|your|our) (next |)(target|waypoint|stop) is|next (up |)(is|comes)|how about|it's"
    "|we're (going|heading) (to|for)|where's|destination)"
)
BY = "((you'll|you) (need|have) to|just|so|for that,|to get there,||)"

FIRST = (
    "(first|first,|first up,|to (start|begin)( with|),|start by|(stop|leg|step|waypoint) (1|one):"
    "|1.|(launch|lift off|take off|get airborne)(,| and|, then)|from (here|where you are),)"
)
THEN = (
    "(then|then|then|then|then|and then|and|next|next,|after that|after,|afterwards,|now|so|"
    "|from (there|that point|it|that spot|those),|(once|when) (you're|you are|you get|you've got"
    "|you've made it) there,|once there,|on arrival,|there,|(once|when) (that's done|you've reached"
    " (it|that)|you arrive),|followed by|{ordinal},|(stop|leg|step|waypoint) {number}(:| is))"
)
AT_PREVIOUS = (
    "(at|at|from|from|after|by|(once|when) (you're|you are) (at|by|near)|(when|once) you (reach|hit"
    "|get to)|(having reached|leaving|on reaching)) (the |the |the |){previous}"
)
LAST = "(finally|lastly|and finally|last of all|last bit is|for the (last|final) leg|to finish),"
ORDINALS = "second", "third", "fourth"
NUMBERS = "(2|two)", "(3|three)", "(4|four)"
GREETING = (
    "((hi|hey|hello|hiya|morning|yo|ok|okay|alright|so|well|right then|listen|ooh|wow|quick)"
    "(| drone| there| buddy| mate)|(easy|quick|simple|short) (one|job|trip|route)|no rush|hurry"
    "|here's (the plan|what I need|the route)|(a few|two|three|some) (stops|legs|waypoints)"
    f"(| today)|(bit of a|time for a|we're doing a) (tour|zigzag|survey|{OTHER})|easy does it"
    f"|(new |)(mission|task|route|plan)|be careful|when you're ready|I'm {OTHER} the {OTHER})"
)
POLITELY = (
    "(please|please|(can|could|would|will) you( please|)|(would you |)mind|I'd like you to|let's"
    "|I (want|need) you to|you (must|should|need to|will|have to)|just|kindly|go ahead and|try to)"
)
ASIDE = (
    "((watch|mind|avoid) the (trees|roofs|buildings|houses)|take (your time|it (slow|easy))"
    "|(it's|that's) (not far|easy|lovely|a nice one|hard to miss)|you can't miss it|if you can"
    f"|no need to (rush|hurry|land)|keep it steady|I think|for my {OTHER}|all right|got it"
    f"|{OTHER}|{OTHER} {OTHER}|(it's|the|we|I) {OTHER} (of|in|for|and|is|with) (a|the|my) {OTHER})"
)
FAREWELL = (
    "(thanks|thanks|thank you|cheers|ta|thx|please|pls|many thanks|thanks a lot|appreciate it"
    "|much obliged|okay|over|out|good luck|asap|would you|that's all|go)"
)
