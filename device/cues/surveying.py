"""The cue table's rows for survey mode."""

from device.cues.cue import Priority, Row

FAULT, REASSURANCE, PLACE = Priority.FAULT, Priority.REASSURANCE, Priority.PLACE

SURVEYING: dict[str, Row] = {
    "survey_no_room": Row(
        FAULT, "There is no room to record a walk. Copy the walks off, and delete them.", "fault", 20
    ),
    "survey_mode": Row(FAULT, "Survey mode. I will not guide. Hold Menu to record a walk, with pictures.", "noted", 30),
    "survey_started": Row(REASSURANCE, "Recording pictures. Turn right round, slowly, then walk.", "noted", 10),
    "survey_recording": Row(REASSURANCE, "Recording. Hold Talk to name this place, or Menu to finish.", "", 6),
    "survey_ended": Row(REASSURANCE, "The walk has ended.", "noted", 10),
    "survey_named": Row(REASSURANCE, "Named. {words}.", "noted", 15),
    "survey_unheard": Row(REASSURANCE, "I did not catch that. It is marked as {words}.", "noted", 15),
    "survey_taken_back": Row(REASSURANCE, "Taken back. {words}.", "", 15),
}
