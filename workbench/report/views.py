"""The camera's view, small enough to go into a report."""

import base64

import cv2

from firmware_bridge.camera import ColourImage

WIDTH = 240


def thumbnail(colour: ColourImage) -> str:
    """As a data address."""
    pixels = colour.decode(cv2.IMREAD_REDUCED_COLOR_2)
    small = cv2.resize(
        pixels, None, fx=WIDTH / pixels.shape[1], fy=WIDTH / pixels.shape[1], interpolation=cv2.INTER_AREA
    )
    jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 60])[1]
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}"
