"""The words that fill the cue table's fields. With the table's rows, they are all that the device can say.

A translation changes the values here and the rows' wording, and keeps the keys and the {fields}.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from string import Formatter

DIRECTIONS = {
    "left": "left",
    "right": "right",
    "ahead": "ahead",
    "ahead left": "ahead left",
    "ahead right": "ahead right",
    "behind": "behind you",
    "behind left": "behind left",
    "behind right": "behind right",
    "beside": "on your {side}",
    "slightly": "slightly {side}",
    "sharp": "sharp {side}",
    "around": "around",
    "hour": "{hour} o'clock",
    "to_hour": "to {hour} o'clock",
    "at_hour": "at {hour} o'clock",
}
AMOUNTS = {
    "metres_one": "1 metre",
    "metres": "{count} metres",
    "feet_one": "1 foot",
    "feet": "{count} feet",
    "steps_one": "1 step",
    "steps": "{count} steps",
    "small_steps_one": "1 small step",
    "small_steps": "{count} small steps",
    "centimetres": "{count} centimetres",
    "inches": "{count} inches",
    "very_close": "very close",
    "nth_1": "first",
    "nth_2": "second",
    "nth_3": "third",
    "nth_4": "fourth",
    "nth_5": "fifth",
    "nth_6": "sixth",
}
NAMES = {
    "the_start": "where you set out",
    "saved_place": "saved place {number}",
    "the_object": "the {object}",
    "at_place": "the place",
    "at_door": "the door",
    "at_junction": "the junction",
    "at_end": "the end",
    "at_stairs": "the stairs",
    "at_lift": "the lift",
    "at_spot": "the end of the directions",
}
PARTS = {
    "camera": "camera",
    "foot sensor": "foot sensor",
    "motion sensor": "motion sensor",
    "guide": "guide",
    "headset": "headset",
    "vibration": "vibration",
    "keypad": "keypad",
    "place finder": "place finder",
    "self-repair": "self-repair",
    "people finder": "people finder",
    "battery gauge": "battery gauge",
    "microphone": "microphone",
    "speech recogniser": "speech recogniser",
    "voice": "voice",
    "reader": "reader",
    "recorder": "recorder",
    "thermometer": "thermometer",
    "map": "map",
    "calibration": "calibration",
    "settings file": "settings file",
}
THINGS = {
    "thing_drop": "Drop",
    "thing_head": "Obstacle at head height",
    "thing_body": "Obstacle",
    "thing_ground": "Low obstacle",
    "thing_glass": "Glass",
    "thing_wall": "Wall",
    "thing_mapped": "Wall or furniture",
    "thing_stairs_up": "Stairs up",
    "thing_stairs_down": "Stairs down",
    "thing_stairs": "Stairs down and up",
    "thing_lift": "Lift",
    "thing_doorway": "Doorway",
    "thing_door": "Door to {place}",
    "thing_sign": "Sign",
    "object_chair": "Chair",
    "object_table": "Table",
    "object_sofa": "Sofa",
    "object_bed": "Bed",
    "object_cabinet": "Cabinet",
    "object_bin": "Bin",
    "object_door": "Door",
    "object_stairs": "Stairs up",
}
COLOURS = {
    "colour_black": "black",
    "colour_grey": "grey",
    "colour_white": "white",
    "colour_brown": "brown",
    "colour_red": "red",
    "colour_orange": "orange",
    "colour_yellow": "yellow",
    "colour_green": "green",
    "colour_blue": "blue",
    "colour_purple": "purple",
}
# These are taken out of a site's descriptions, for a wearer who wants no colour.
COLOUR_WORDS = """
    amber beige black blue brown burgundy colored colorful coloured colourful cream crimson cyan gold golden gray green
    grey lilac magenta maroon mauve navy ochre olive orange pink purple red scarlet silver tan teal turquoise violet
    white yellow
""".split()  # noqa: SIM905
SHADE_WORDS = ("bright", "dark", "deep", "light", "lime", "pale", "sky")
JOINING_WORDS = ("and", "or")
# A colour before one of these is what the sentence tells, and is not a word that it can do without.
LINKING_WORDS = ("and", "at", "but", "from", "in", "inside", "on", "one", "ones", "or", "outside", "to", "when", "with")
ARTICLES = ("a", "an")  # before a consonant, and before a vowel

MENU = {
    "menu_pause": "Pause",
    "menu_resume": "Go on",
    "menu_how_far": "How far",
    "menu_where": "Where am I",
    "menu_around": "What is around me",
    "menu_ahead": "What is ahead",
    "menu_who": "Who is around",
    "menu_nearest": "Go to the nearest",
    "menu_find": "Find furniture",
    "menu_back": "Take me back",
    "menu_remember": "Remember this place",
    "menu_forget": "Forget a saved place",
    "menu_read_sign": "Read the sign",
    "menu_directions": "Follow directions",
    "menu_battery": "Battery",
    "menu_help": "Help",
    "menu_close": "Close the menu",
    "menu_speech": "Speech settings",
    "menu_faster": "Faster",
    "menu_slower": "Slower",
    "menu_louder": "Louder",
    "menu_quieter": "Quieter",
    "menu_more_detail": "More detail",
    "menu_less_detail": "Less detail",
    "menu_guidance": "Guidance settings",
    "menu_use_clock": "Use the clock face",
    "menu_use_sides": "Use left and right",
    "menu_use_metres": "Use metres",
    "menu_use_feet": "Use feet",
    "menu_use_steps": "Use my steps",
    "menu_avoid_stairs": "Avoid stairs",
    "menu_allow_stairs": "Allow stairs",
    "menu_describing": "Description settings",
    "menu_describe_concise": "Short descriptions",
    "menu_describe_detailed": "Detailed descriptions",
    "menu_describe_no_colour": "Descriptions without colour",
    "menu_group": "From {first}, to {last}",
    "kind_lift": "lift",
    "kind_stairs": "stairs",
    "kind_chair": "chair",
    "kind_table": "table",
    "kind_sofa": "sofa",
    "kind_bed": "bed",
    "kind_cabinet": "cabinet",
    "kind_bin": "bin",
    "kind_door": "door",
}

NAMED_HAZARD = {"named_hazard": "{name} {where}."}

# What longer answers are made of. Each part between two marks of punctuation is rendered once, and shared.
SENTENCES = {
    "thing": "{thing}, {bearing}, {away}.",
    "thing_towards": "{thing}, {bearing}.",
    "someone_at": "Someone at {bearing}, {away},",
    "someone": "Someone {bearing}, {away},",
    "someone_there_at": "Someone at {bearing}, {away}.",
    "someone_there": "Someone {bearing}, {away}.",
    "is_standing": "is standing.",
    "is_sitting": "is sitting.",
    "is_walking": "is walking.",
    "is_coming": "is walking towards you.",
    "is_leaving": "is walking away.",
    "is_running": "is running.",
    "is_sitting_down": "is sitting down.",
    "is_standing_up": "is standing up.",
    "is_bending": "is bending down.",
    "is_waving": "is waving.",
    "is_pointing": "is pointing.",
    "is_offering_hand": "is holding out a hand.",
    "is_nodding": "is nodding.",
    "is_shaking_head": "is shaking their head.",
    "is_falling": "may have fallen.",
    "more_people": "There are more.",
    "nobody": "I see nobody in front of you.",
    "people_unseen": "I cannot see people just now.",
    "passage": "You are in a passage, {width} wide. One way is {bearing}, the other is {other}.",
    "knee_high": "It is at least knee high.",
    "waist_high": "It is at least waist high.",
    "chest_high": "It is at least chest high.",
    "below_the_knee": "It is below your knee.",
    "overhanging": "Your cane may pass under it.",
    "faces_you": "It faces you.",
    "faces_side": "It faces to your {side}.",
    "faces_away": "It faces away from you.",
    "seat_high": "The seat is about {seat} high.",
    "object_high": "It is about {height} high.",
    "seat_taken": "Someone or something is on it.",
    "feel_first": "Feel it before you sit.",
    "out_of_sight": "I cannot see it from here, so it may have been moved.",
    "not_led": "I cannot lead you to it.",
    "looks": "It looks {colour}.",
    "nothing_near": "I know of nothing near you.",
    "nothing_seen": "No obstacle seen ahead.",
    "floor_unseen": "I cannot see the floor.",
    "cannot_see": "I cannot see obstacles.",
    "where_unknown": "I am not sure where we are.",
    "where_unmapped": "This building is not mapped.",
    "where_floor": "This is {floor}.",
    "where_in": "You are in {room}.",
    "where_seems": "You seem to be in {room}.",
    "where_between_rooms": "I am not sure where we are. It seems to be none of the named rooms.",
    "where_no_room": "I do not recognise this room.",
    "where_at": "You are at {place}.",
    "where_near": "You are near {place}.",
    "where_nearest": "Nearest to you:",
    "where_away": "{place}, {distance}, in a straight line.",
    "where_unnamed": "I know no places on this floor.",
    "still_going": "Going to {place}.",
    "still_paused": "Guidance is paused.",
    "far": "{place}, {distance}.",
    "far_landing": "{landing}, {distance}.",
    "far_floor": "Then on to {floor}.",
    "far_upstairs": "It is on {floor}.",
    "sign_known": "It says: {place}. I know that place.",
    "sign_unknown": "It seems to say: {text}.",
    "step_leave": "Leave by the door {lies}.",
    "step_turn": "Turn {direction}.",
    "step_turn_at": "Turn {direction} at {name}.",
    "step_nth": "Take the {nth} {side}.",
    "step_straight": "Keep straight on.",
    "step_walk": "Go {length}.",
    "step_pass": "Pass {name} {lies}.",
    "step_arrive": "Stop at {name}, {lies}.",
    "step_arrive_ahead": "Stop at {name}.",
    "step_stop": "Stop there.",
    "shall_i_lead": "Shall I lead you? Say yes or no, or hold Menu for yes.",
    "directions_not_understood": "I could not make out those directions. They must say where to stop.",
    "directions_fits_nothing": "Those directions fit no way from here.",
    "directions_fits_several": "Those directions fit more than one way.",
    "directions_uncounted_doors": "I cannot count those doors, as my map may lack some. Ask for the name of the room.",
    "own_way": "I know my own way to {name}.",
}

WORDS = DIRECTIONS | AMOUNTS | NAMES | PARTS | THINGS | COLOURS | MENU | NAMED_HAZARD | SENTENCES
KEYED_FIELDS = ("side", "then", "where", "part")  # they are given as keys, since some also choose a vibration


def named(fields: Mapping[str, object]) -> dict[str, object]:
    return {name: WORDS.get(str(value), value) if name in KEYED_FIELDS else value for name, value in fields.items()}


def words(key: str, **fields: object) -> str:
    return WORDS[key].format(**named(fields))


def filled(wording: str, values: Mapping[str, Sequence[object]]) -> Iterator[str]:
    """With every choice of values for its fields. It gives nothing if a field has none."""
    names = [name for _, name, _, _ in Formatter().parse(wording) if name]
    for choice in product(*(values.get(name, ()) for name in names)):
        yield wording.format(**named(dict(zip(names, choice, strict=True))))
