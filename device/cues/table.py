"""The one table of cues: each one's priority, wording, vibration and expiry."""

from dataclasses import replace
from typing import NamedTuple

from device.cues.cue import Cue, Priority
from device.cues.vibration import PATTERNS
from firmware_bridge.readings import SECOND_NS


class Row(NamedTuple):
    priority: Priority
    wording: str
    vibration: str
    expiry_s: float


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
    "stop": Row(COLLISION, "Stop.", "stop", 1.5),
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
    "switching_off": Row(FAULT, "Stop. Handrail is switching off.", "stop, fault", 5),
    "battery_empty": Row(FAULT, "Stop. The battery is empty. Switching off.", "stop, fault", 5),
    "sound_lost": Row(FAULT, "", "no sound", 20),
    "vibration_lost": Row(FAULT, "Vibration is not working. I will speak instead.", "fault", 20),
    "buttons_lost": Row(FAULT, "The buttons are not answering.", "fault", 20),
    "microphone_lost": Row(FAULT, "The microphone is not answering.", "fault", 20),
    "battery_lost": Row(FAULT, "I cannot read the battery.", "fault", 20),
    "locator_lost": Row(FAULT, "I cannot recognise places just now.", "fault", 20),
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
        FAULT, "I do not recognise this place. I will keep looking, and warn of obstacles.", "fault", 10
    ),
    "no_site": Row(FAULT, "This building is not mapped. I can only warn of obstacles.", "fault", 10),
    "no_such_place": Row(FAULT, "There is no place called {place} here.", "fault", 10),
    "no_route": Row(FAULT, "The map has no way from here to {place}.", "fault", 10),
    "blocked": Row(FAULT, "The way to {place} is blocked.", "fault", 10),
    "recovered": Row(REASSURANCE, "The {part} is working again.", "", 20),
    "destination": Row(TURN, "Going to {place}.", "", 10),
    "cancelled": Row(TURN, "Guidance is off.", "", 10),
    "look_around": Row(TURN, "Turn slowly on the spot.", "", 6),
    "detour": Row(TURN, "This way is blocked. Taking another.", "", 4),
    "turn": Row(TURN, "Turn {direction}.", "turn {side}", 0.8),
    "turn_done": Row(TURN, "", "turn done", 0.4),
    "walk": Row(TURN, "Forward {distance}.", "go", 1.5),
    "walk_slowly": Row(TURN, "Slowly.", "go slowly", 1.5),
    "steps": Row(TURN, "{steps} {direction}.", "steps", 1.5),
    "slow": Row(TURN, "", "slow", 0.8),
    "resume": Row(TURN, "", "go", 0.8),
    "arrived": Row(TURN, "You have arrived at {place}.", "arrived", 10),
    "bear": Row(VEER, "", "bear {side} {taps}", 0.4),
    "turn_ahead": Row(REASSURANCE, "In {distance}, turn {direction}.", "", 1.0),
    "way_round": Row(REASSURANCE, "Clear to your {side}.", "", 3),
    "remaining": Row(REASSURANCE, "{distance} to go.", "", 1.5),
    "menu_place": Row(REASSURANCE, "{place}.", "", 3),
    "menu_group": Row(REASSURANCE, "From {first}, to {last}.", "", 3),
    "no_places": Row(REASSURANCE, "I know no places here.", "", 6),
    "repeat": Row(REASSURANCE, "{words}", "", 2),
    "not_understood": Row(REASSURANCE, "I did not understand.", "", 6),
    "unknown_place": Row(REASSURANCE, "I know no such place. Try the menu button.", "", 6),
    "cannot_listen": Row(REASSURANCE, "I cannot listen just now. Use the menu button.", "", 6),
    "marked": Row(REASSURANCE, "Marked.", "noted", 6),
    "cooled": Row(REASSURANCE, "I have cooled down.", "", 20),
    "listening": Row(PLACE, "", "listening", 0.5),
    "listened": Row(PLACE, "", "noted", 0.5),
    "starting": Row(PLACE, "Handrail is starting. Please wait.", "listening", 2),
    "ready": Row(PLACE, "Handrail is ready.", "noted", 30),
    "partly_ready": Row(PLACE, "Handrail is on, but not all of it is working.", "noted", 30),
    "battery": Row(PLACE, "Battery {percent} percent.", "", 30),
    "battery_unknown": Row(PLACE, "I do not know the battery level.", "", 8),
    "where_unknown": Row(PLACE, "I am not sure where we are.", "", 8),
    "where_near": Row(PLACE, "You are near {place}.", "", 8),
    "where_nearest": Row(PLACE, "The nearest place is {place}.", "", 8),
    "where_away": Row(PLACE, "It is {distance} away.", "", 8),
    "still_going": Row(PLACE, "Going to {place}.", "", 12),
    "still_wrong": Row(PLACE, "{words}", "", 20),
    "passing": Row(PLACE, "Near {place}.", "", 1.0),
}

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

SPOKEN_NS_PER_CHARACTER = 65_000_000


def make_cue(kind: str, t_ns: int, **fields: object) -> Cue:
    row = TABLE[kind]
    text, vibration = row.wording.format(**fields), PATTERNS[row.vibration.format(**fields)]
    return Cue(t_ns, kind, text, vibration, row.priority, t_ns + round(row.expiry_s * SECOND_NS))


def in_words(cue: Cue) -> Cue:
    return replace(cue, text=cue.text or IN_PLACE_OF_VIBRATION.get(cue.vibration, ""))


def stops_the_wearer(cue: Cue) -> bool:
    return TABLE[cue.kind].vibration.startswith("stop")


def speaking_ns(cue: Cue) -> int:
    """About how long the cue takes to say, for those who have no voice at hand."""
    return SECOND_NS // 4 + SPOKEN_NS_PER_CHARACTER * len(cue.text) if cue.text else 0


def metres(distance_m: float) -> str:
    whole = max(1, round(distance_m))
    return f"{whole} metre{'s' * (whole > 1)}"


def small_steps(count: int) -> str:
    return f"{count} small step{'s' * (count > 1)}"
