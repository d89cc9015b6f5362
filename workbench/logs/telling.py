"""A replay, put for the tester."""

from typing import Any

from device.cues.cue import Cue
from workbench.logs.replay import Replay
from workbench.report.transcript import clock, transcript

MOST_SHOWN = 30


def as_object(result: Replay) -> dict[str, Any]:
    found = [{"only": one.only, **_cue(one.cue)} for one in result.differences() or ()]
    cues = [_cue(cue) for cue in result.cues]
    return {"cues": cues, "start_s": result.start_ns / 1e9, **result.figures(), "differences": found}


def verdict(result: Replay) -> str:
    figures = result.figures()
    lines = ["Replayed {duration_s:.1f} s, and tracked {distance_m:.1f} m.".format(**figures)]
    if figures.get("fixes"):
        lines.append("Camera fixes: {fixes}. Sure of the position for {sure_share:.0%} of the time.".format(**figures))
    elif "fixes" in figures:
        lines.append("The camera gave no fix. Check that the log has colour images, and that this is its site.")
    if not result.complete:
        lines.append("The log is cut short or damaged, and was replayed as far as it goes.")
    if not result.images:
        lines.append(
            "The log holds no images, so these are the cues that it recorded; only the foot was tracked again."
        )
    elif (found := result.differences()) is None:
        lines.append("The log holds no cues to compare with.")
    elif found:
        lines.append("The cues differ from those recorded:")
        lines += [f"  only {one.only} {transcript([one.cue], result.start_ns)}" for one in found[:MOST_SHOWN]]
        lines += [f"  and {len(found) - MOST_SHOWN} more, which --json lists"] * (len(found) > MOST_SHOWN)
    else:
        lines.append("The cues are the same as those recorded.")
    return "\n".join(lines)


def in_brief(result: Replay) -> str:
    if not result.complete:
        return "CUT SHORT or damaged"
    if (found := result.differences()) is None:
        return "nothing to compare"
    return f"{len(found)} cues DIFFER, from {clock(found[0].cue.t_ns - result.start_ns)}" if found else "the same"


def _cue(cue: Cue) -> dict[str, Any]:
    return {"t": cue.t_ns / 1e9, "kind": cue.kind, "text": cue.text}
