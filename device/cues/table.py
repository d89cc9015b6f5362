"""The one table of cues: each one's priority, wording, vibration and expiry."""

from dataclasses import replace

from device.cues.answers import ANSWERS
from device.cues.cue import Cue, Priority, Row
from device.cues.surveying import SURVEYING
from device.cues.vibration import PATTERNS
from device.cues.words import WORDS, named
from device.settings import USUAL_WORDS_PER_MINUTE
from firmware_bridge.readings import SECOND_NS

DROP, HEAD, COLLISION, FAULT, TURN, VEER, REASSURANCE, PLACE = Priority

TABLE: dict[str, Row] = {
    "drop_stop": Row(DROP, "Stop. Drop {where}.", "stop, drop {motor}", 1.5),
    "drop": Row(DROP, "Drop {where}.", "drop {motor}", 1.5),
    "head_stop": Row(HEAD, "Stop. Head height {where}.", "stop, head {motor}", 1.5),
    "head": Row(HEAD, "Head height {where}.", "head {motor}", 1.5),
    "body_stop": Row(COLLISION, "Stop. Obstacle {where}.", "stop, body {motor}", 1.5),
    "body": Row(COLLISION, "Obstacle {where}.", "body {motor}", 1.0),
    "ground_stop": Row(COLLISION, "Stop. Low obstacle {where}.", "stop, ground {motor}", 1.5),
    "ground": Row(COLLISION, "Low obstacle {where}.", "ground {motor}", 1.0),
    "stairs_up_stop": Row(COLLISION, "Stop. Stairs up {where}.", "stop, stairs_up {motor}", 1.5),
    "stairs_up": Row(COLLISION, "Stairs up {where}.", "stairs_up {motor}", 1.5),
    "glass_stop": Row(COLLISION, "Stop. Glass {where}.", "stop, body {motor}", 1.5),
    "glass": Row(COLLISION, "Glass {where}.", "body {motor}", 1.5),
    "person_stop": Row(COLLISION, "Stop. Someone {where}.", "stop, body {motor}", 1.5),
    "head_steered": Row(HEAD, "Mind your head.", "head {motor}", 1.5),
    "body_steered": Row(COLLISION, "Obstacle {where}.", "body {motor}", 1.0),
    "ground_steered": Row(COLLISION, "Low obstacle {where}.", "ground {motor}", 1.0),
    "stop": Row(COLLISION, "Stop.", "stop", 1.5),
    "halt": Row(COLLISION, "Stop.", "stop", 1.5),
    "floor_unseen_stop": Row(COLLISION, "Stop. I cannot see the floor. Trust your cane.", "stop, fault", 1.5),
    "camera_lost": Row(FAULT, "Stop. The camera is not answering. I cannot see obstacles.", "stop, fault", 20),
    "camera_frozen": Row(FAULT, "Stop. The camera is frozen. I cannot see obstacles.", "stop, fault", 20),
    "camera_covered": Row(FAULT, "Stop. The camera is covered. I cannot see obstacles.", "stop, fault", 20),
    "depth_lost": Row(FAULT, "Stop. The camera gives no depth. I cannot see obstacles.", "stop, fault", 20),
    "attitude_lost": Row(FAULT, "Stop. I cannot tell which way is up, so I cannot see obstacles.", "stop, fault", 20),
    "dark": Row(FAULT, "It is too dark to recognise places.", "fault", 20),
    "pod_lost": Row(FAULT, "The foot sensor is not answering.", "fault", 20),
    "pod_garbled": Row(FAULT, "The foot sensor is sending nonsense.", "fault", 20),
    "pod_loose": Row(FAULT, "The foot sensor may have come off your shoe.", "fault", 20),
    "body_imu_lost": Row(FAULT, "The motion sensor is not answering.", "fault", 20),
    "engine_lost": Row(FAULT, "Stop. I have stopped working.", "stop, fault", 5),
    "changing_site": Row(FAULT, "Stop. I am changing maps.", "stop, fault", 3),
    "switching_off": Row(FAULT, "Stop. Handrail is switching off.", "stop, fault", 5),
    "battery_empty": Row(FAULT, "Stop. The battery is empty. Switching off.", "stop, fault", 5),
    "sound_lost": Row(FAULT, "", "no sound", 20),
    "vibration_lost": Row(FAULT, "Vibration is not working. I will speak instead.", "fault", 20),
    "buttons_lost": Row(FAULT, "The buttons are not answering.", "fault", 20),
    "microphone_lost": Row(FAULT, "The microphone is not answering.", "fault", 20),
    "battery_lost": Row(FAULT, "I cannot read the battery.", "fault", 20),
    "locator_lost": Row(FAULT, "I cannot recognise places just now.", "fault", 20),
    "spotter_lost": Row(FAULT, "I cannot tell people from obstacles just now.", "fault", 20),
    "recogniser_lost": Row(FAULT, "I cannot understand speech just now.", "fault", 20),
    "synthesiser_lost": Row(FAULT, "I cannot say new words just now.", "fault", 20),
    "recorder_lost": Row(FAULT, "Recording has stopped.", "fault", 20),
    "vitals_lost": Row(FAULT, "I cannot tell whether I am too hot.", "fault", 20),
    "supervisor_lost": Row(FAULT, "My self-repair has stopped.", "fault", 20),
    "settings_unreadable": Row(FAULT, "My settings cannot be read, so I am using the standard ones.", "fault", 30),
    "calibration_unusable": Row(
        FAULT, "My calibration cannot be used. Left and right may be wrong. Please have me calibrated.", "fault", 30
    ),
    "site_unreadable": Row(FAULT, "The map cannot be read.", "fault", 30),
    "battery_low": Row(FAULT, "Battery low. {percent} percent.", "fault", 20),
    "hot": Row(FAULT, "I am too hot, and may be slow. Please give me some air.", "fault", 20),
    "disk_full": Row(FAULT, "The disk is full. I can guide, but not record.", "fault", 20),
    "keep_holding": Row(FAULT, "Keep holding to switch off.", "fault", 1.5),
    "floor_unseen": Row(FAULT, "I cannot see the floor. Trust your cane.", "fault", 6),
    "position_lost": Row(FAULT, "Stop. I am not sure where we are.", "stop, fault", 10),
    "position_unknown": Row(
        FAULT, "I do not recognise this place. Walk on with your cane, and I will keep looking.", "fault", 10
    ),
    "lining_up": Row(FAULT, "I do not recognise this place. Taps will face you to open floor.", "fault", 10),
    "lost_at_steps": Row(FAULT, "I do not recognise this place. There are steps or a drop ahead.", "fault", 10),
    "lost_at_obstacle": Row(FAULT, "I do not recognise this place. Something is just ahead.", "fault", 10),
    "stand_still": Row(FAULT, "Stop, and wait.", "stop", 3),
    "walk_by_cane": Row(FAULT, "Walk on with your cane.", "fault", 10),
    "hemmed_in": Row(
        FAULT, "I have no clear way from this spot. Walk on with your cane until I say stop.", "fault", 10
    ),
    "between_floors": Row(FAULT, "I will guide again when I know that we are on a floor.", "fault", 10),
    "by_map_alone": Row(FAULT, "I am guiding by the map alone. I cannot see obstacles.", "fault", 10),
    "way_back_lost": Row(FAULT, "I have lost the way back.", "fault", 10),
    "no_way_back": Row(FAULT, "I know no way back from here.", "fault", 10),
    "only_stairs": Row(FAULT, "The only way to {place} is by stairs, which you have chosen to avoid.", "fault", 10),
    "door_shut": Row(FAULT, "The door ahead is shut. I will go on when it is open.", "fault", 10),
    "rooms_only": Row(FAULT, "I cannot guide you here. I can name rooms, and warn of obstacles.", "fault", 10),
    "no_site": Row(FAULT, "This building is not mapped. I can only warn of obstacles.", "fault", 10),
    "not_mapped": Row(
        FAULT, "I do not recognise this building. It may not be mapped. Hazard warnings only.", "fault", 20
    ),
    "in_site": Row(TURN, "This is {site}.", "", 20),
    "no_such_place": Row(FAULT, "There is no place called {place} here.", "fault", 10),
    "no_route": Row(FAULT, "The map has no way from here to {place}.", "fault", 10),
    "blocked": Row(FAULT, "The way to {place} is blocked.", "fault", 10),
    "person_in_way": Row(TURN, "Someone is in the way.", "", 4),
    "recovered": Row(REASSURANCE, "The {part} is working again.", "", 20),
    "destination": Row(TURN, "Going to {place}.", "", 10),
    "going_back": Row(TURN, "Going back {distance}.", "", 10),
    "by_way_of": Row(TURN, "By {landing}, to {floor}.", "", 10),
    "cancelled": Row(TURN, "Guidance is off.", "", 10),
    "paused": Row(TURN, "Guidance is paused.", "", 10),
    "not_going": Row(TURN, "We are not going anywhere.", "", 10),
    "look_around": Row(TURN, "Turn slowly on the spot.", "look around", 1.5),
    "detour": Row(TURN, "Blocked. Taking another way.", "", 4),
    "turn": Row(TURN, "Turn {direction}.", "turn {side}", 0.8),
    "turn_now": Row(TURN, "Turn {direction}.", "turn {side}", 0.8),
    "turn_done": Row(TURN, "", "turn done", 0.4),
    "walk": Row(TURN, "Forward {distance}.", "go", 1.5),
    "walk_on": Row(TURN, "Forward {distance}.", "go", 1.5),
    "walk_slowly": Row(TURN, "Slowly.", "go slowly", 1.5),
    "steps": Row(TURN, "{steps}.", "steps centre {count}", 1.5),
    "side_step": Row(TURN, "Sidestep {side}.", "steps {side} 1", 1.5),
    "side_steps": Row(TURN, "Sidestep {side}, {count}.", "steps {side} {count}", 1.5),
    "slow": Row(TURN, "", "slow", 0.8),
    "resume": Row(TURN, "", "go", 0.8),
    "at_stairs_down": Row(DROP, "Stairs down, {distance} ahead. Find the edge with your cane.", "drop centre", 10),
    "at_stairs_up": Row(TURN, "Stairs up, {distance} ahead.", "stairs_up centre", 10),
    "step_count": Row(TURN, "{count} steps to {floor}.", "", 15),
    "at_lift": Row(TURN, "Lift, {distance} ahead. Check with your cane that it is there.", "arrived", 10),
    "in_lift": Row(TURN, "Choose {floor}, and face the door.", "", 10),
    "on_floor": Row(TURN, "This is {floor}.", "", 10),
    "arrived": Row(TURN, "Arrived at {place}.", "arrived", 10),
    "back": Row(TURN, "This is as far back as I can lead.", "arrived", 10),
    "beside": Row(TURN, "It is {lies}.", "", 10),
    "about": Row(REASSURANCE, "{words}", "", 20),
    "bear": Row(VEER, "", "bear {side} {taps}", 0.4),
    "turn_ahead": Row(REASSURANCE, "In {distance}, {direction}.", "", 1.0),
    "turns_ahead": Row(REASSURANCE, "In {distance}, {side} then {then}.", "", 1.0),
    "door_ahead": Row(REASSURANCE, "Door {side} in {distance}.", "", 1.0),
    "person_doing": Row(REASSURANCE, "{words}", "", 3),
    "way_round": Row(REASSURANCE, "Clear to your {side}.", "", 3),
    "remaining": Row(REASSURANCE, "{distance} to go.", "", 1.5),
    **ANSWERS,
    **SURVEYING,
}

THE_START = WORDS["the_start"]

# News that invites the wearer to move, and so must never follow a later stop.
LEADING_ON = {"position_unknown", "walk_by_cane", "hemmed_in", "at_stairs_down", "at_stairs_up", "at_lift"}

# The cues that are left to their vibration.
_ROUTINE = {"halt", "turn_now", "walk_on", "walk_slowly", "body_steered", "ground_steered"}
UNSPOKEN: dict[str, set[str]] = {"full": set(), "normal": _ROUTINE, "brief": _ROUTINE | {"walk", "body", "ground"}}

# For the cues that only vibrate, when the motors have failed.
IN_PLACE_OF_VIBRATION = {
    PATTERNS[pattern]: words
    for pattern, words in {
        "turn done": "Straight.",
        "slow": "Slow.",
        "go": "Go on.",
        **{f"bear {side} 1": f"A touch {side}." for side in ("left", "right")},
        **{f"bear {side} 2": f"Bear {side}." for side in ("left", "right")},
        **{f"bear {side} 3": f"Well {side}." for side in ("left", "right")},
    }.items()
}

SPOKEN_NS, SPOKEN_NS_PER_CHARACTER = 200_000_000, 60_500_000  # a line fitted to the standard voice


def make_cue(kind: str, t_ns: int, **fields: object) -> Cue:
    row = TABLE[kind]
    text, vibration = row.wording.format(**named(fields)), PATTERNS[row.vibration.format(**fields)]
    return Cue(t_ns, kind, text, vibration, row.priority, t_ns + round(row.expiry_s * SECOND_NS))


def as_spoken(cue: Cue, verbosity: str) -> Cue:
    return replace(cue, text="") if cue.kind in UNSPOKEN[verbosity] else cue


def in_words(cue: Cue) -> Cue:
    return replace(cue, text=cue.text or IN_PLACE_OF_VIBRATION.get(cue.vibration, ""))


def stops_the_wearer(cue: Cue) -> bool:
    return TABLE[cue.kind].vibration.startswith("stop")


def speaking_ns(cue: Cue, words_per_minute: int = USUAL_WORDS_PER_MINUTE) -> int:
    """About how long the cue takes to say, for those who have no voice at hand."""
    usual_ns = SPOKEN_NS + SPOKEN_NS_PER_CHARACTER * len(cue.text) if cue.text else 0
    return usual_ns * USUAL_WORDS_PER_MINUTE // words_per_minute
