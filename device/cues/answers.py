"""The cue table's rows that answer the wearer. None of them holds up a warning or an instruction."""

from device.cues.cue import Priority, Row

REASSURANCE, PLACE = Priority.REASSURANCE, Priority.PLACE

ANSWERS: dict[str, Row] = {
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
}
