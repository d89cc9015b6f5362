"""The cue table's rows that answer the wearer. None of them holds up a warning or an instruction."""

from device.cues.cue import Priority, Row

FAULT, REASSURANCE, PLACE = Priority.FAULT, Priority.REASSURANCE, Priority.PLACE

HELP = (
    "Hold Talk, and say: take me to, and a place. Or say: where am I, what is around me, how far, read the sign, "
    "pause, or take me back. Tap Menu for places, or hold it for everything else. Then tap for the next, and hold to "
    "choose. Tap Talk to hear something again. Tap Stop to cancel."
)

# Each cuts in on the last, so that a setting can be changed several times running.
_ADJUSTED = {
    "rate": "{rate} words a minute.",
    "fastest": "That is my fastest.",
    "slowest": "That is my slowest.",
    "volume": "Volume {volume}.",
    "loudest": "That is my loudest.",
    "quietest": "That is my quietest.",
    "verbosity_brief": "Least detail. I will leave most to vibration.",
    "verbosity_normal": "Normal detail.",
    "verbosity_full": "Most detail. I will speak each turn and stop.",
    "use_clock": "Directions by the clock face.",
    "use_sides": "Directions by left and right.",
    "use_metres": "Distances in metres.",
    "use_feet": "Distances in feet.",
    "use_steps": "Distances in your own steps.",
    "avoid_stairs": "I will avoid stairs.",
    "allow_stairs": "I may lead you by stairs.",
    "describe_concise": "Descriptions are short.",
    "describe_detailed": "Descriptions are detailed, with colour.",
    "describe_no_colour": "Descriptions are detailed, without colour.",
}

ANSWERS: dict[str, Row] = {
    "clerk_lost": Row(FAULT, "I cannot read signs or take directions just now.", "fault", 20),
    "not_kept": Row(FAULT, "I could not store that. It will last only until I am switched off.", "fault", 20),
    "kept_unreadable": Row(FAULT, "Your choices and saved places cannot be read.", "fault", 30),
    "waits_to_see": Row(FAULT, "Wait. I cannot lead you back until I can see obstacles.", "fault", 10),
    "menu_entry": Row(REASSURANCE, "{entry}.", "", 3),
    "menu_opened": Row(REASSURANCE, "Options. {entry}.", "", 3),
    "menu_choices": Row(
        REASSURANCE, "Several places fit. Tap Menu for the next, or hold it to choose. {entry}.", "", 3
    ),
    "menu_closed": Row(REASSURANCE, "Menu closed.", "", 3),
    "no_places": Row(REASSURANCE, "I know no places here.", "", 6),
    "repeat": Row(REASSURANCE, "{words}", "", 2),
    "not_understood": Row(REASSURANCE, "I did not understand.", "", 6),
    "unknown_place": Row(REASSURANCE, "I know no such place. Try the menu button.", "", 6),
    "cannot_listen": Row(REASSURANCE, "I cannot listen just now. Use the menu button.", "", 6),
    "none_of_kind": Row(REASSURANCE, "I know no {sought} here.", "", 6),
    "none_in_reach": Row(REASSURANCE, "I know no way to one from here.", "", 6),
    "none_found": Row(REASSURANCE, "I have found no {object}. Turn slowly on the spot, and ask again.", "", 6),
    "none_free": Row(REASSURANCE, "Each {object} that I have found seems to be taken.", "", 6),
    "cannot_look": Row(REASSURANCE, "I cannot look for one just now.", "", 6),
    "not_there": Row(REASSURANCE, "I do not see it here now. Ask again, and I will look for another.", "", 10),
    "found": Row(REASSURANCE, "{words}", "", 8),
    "needs_position": Row(REASSURANCE, "I am not sure where we are. Turn slowly on the spot, and ask again.", "", 6),
    "needs_site": Row(REASSURANCE, "This building is not mapped, so I cannot do that.", "", 6),
    "far_unknown": Row(REASSURANCE, "I cannot tell how far just now.", "", 6),
    "saved": Row(REASSURANCE, "Remembered, as {saved}.", "", 10),
    "already_saved": Row(REASSURANCE, "I already know this, as {saved}.", "", 6),
    "cannot_save_here": Row(REASSURANCE, "I could not lead you back to this spot. Ask again on open floor.", "", 6),
    "no_room_to_save": Row(REASSURANCE, "I can remember no more places. Forget one first, in the options.", "", 6),
    "shall_i_forget": Row(REASSURANCE, "Shall I forget it? Say yes or no, or hold Menu for yes.", "", 6),
    "forgotten": Row(REASSURANCE, "Forgotten: {saved}.", "", 6),
    "declined": Row(REASSURANCE, "All right.", "", 6),
    "no_question": Row(REASSURANCE, "I have no question waiting.", "", 6),
    "reading": Row(REASSURANCE, "Reading.", "", 6),
    "no_sign": Row(REASSURANCE, "I see no sign. Face it, or go closer, and ask again.", "", 10),
    "no_picture": Row(REASSURANCE, "The camera gives me no picture to read.", "", 6),
    "too_dark": Row(REASSURANCE, "It is too dark to read.", "", 6),
    "sign_failed": Row(REASSURANCE, "I cannot read signs just now.", "", 10),
    "sign_missing": Row(REASSURANCE, "I cannot read signs, as that part is not installed.", "", 10),
    "dictate": Row(REASSURANCE, "Stand still, and hold Talk while the directions are spoken.", "", 6),
    "dictated": Row(REASSURANCE, "One moment.", "noted", 6),
    "dictation_failed": Row(REASSURANCE, "I cannot take directions just now.", "", 10),
    "dictation_missing": Row(REASSURANCE, "I cannot take directions, as that part is not installed.", "", 10),
    "has_moved": Row(REASSURANCE, "You have moved since those directions, so they no longer hold.", "", 6),
    "marked": Row(REASSURANCE, "Marked.", "noted", 6),
    "cooled": Row(REASSURANCE, "I have cooled down.", "", 20),
    **{kind: Row(REASSURANCE, wording, "", 3) for kind, wording in _ADJUSTED.items()},
    "listening": Row(PLACE, "", "listening", 0.5),
    "listening_long": Row(PLACE, "", "listening", 0.5),
    "listened": Row(PLACE, "", "noted", 0.5),
    "starting": Row(PLACE, "Handrail is starting. Please wait.", "listening", 2),
    "ready": Row(PLACE, "Handrail is ready.", "noted", 30),
    "partly_ready": Row(PLACE, "Handrail is on, but not all of it is working.", "noted", 30),
    "battery": Row(PLACE, "Battery {percent} percent.", "", 30),
    "battery_unknown": Row(PLACE, "I do not know the battery level.", "", 8),
    "help": Row(PLACE, HELP, "", 8),
    # These are put together from the catalogue's sentences. One that tells where things lie must not wait long.
    "whereabouts": Row(PLACE, "{words}", "", 5),
    "description": Row(PLACE, "{words}", "", 5),
    "how_far": Row(PLACE, "{words}", "", 5),
    "sign": Row(PLACE, "{words}", "", 15),
    "read_back": Row(PLACE, "{words}", "", 20),
}
