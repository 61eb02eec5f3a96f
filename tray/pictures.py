"""Draws the icon's five looks. Each has its own shape, so that colour is never the only sign."""

from PIL import Image, ImageDraw

from tray.view_model import IconStyle

SIZE = 64
LOOKS = {
    IconStyle.HOLDING: (46, 160, 67),
    IconStyle.WAITING: (110, 130, 160),
    IconStyle.UNSURE: (245, 130, 20),
    IconStyle.PAUSED: (240, 190, 10),
    IconStyle.FAILED: (220, 50, 47),
}
_CANVAS = 256
_WHITE = (255, 255, 255)


def picture(look: IconStyle) -> Image.Image:
    image = Image.new("RGBA", (_CANVAS, _CANVAS))
    draw = ImageDraw.Draw(image)
    colour = LOOKS[look]
    match look:
        case IconStyle.HOLDING:  # a flame on a disc
            draw.ellipse((8, 8, 248, 248), fill=colour)
            draw.ellipse((74, 104, 182, 212), fill=_WHITE)
            draw.polygon([(77, 140), (92, 92), (108, 112), (134, 36), (179, 140)], fill=_WHITE)
        case IconStyle.WAITING:  # a ring
            draw.ellipse((16, 16, 240, 240), outline=colour, width=44)
        case IconStyle.UNSURE:  # a warning triangle
            draw.polygon([(128, 10), (252, 238), (4, 238)], fill=colour)
            draw.rounded_rectangle((113, 84, 143, 172), 10, fill=_WHITE)
            draw.ellipse((111, 186, 145, 220), fill=_WHITE)
        case IconStyle.PAUSED:  # two bars
            for left in (40, 146):
                draw.rounded_rectangle((left, 24, left + 70, 232), 14, fill=colour)
        case IconStyle.FAILED:  # a cross on a square
            draw.rounded_rectangle((16, 16, 240, 240), 30, fill=colour)
            for ends in ((72, 72, 184, 184), (72, 184, 184, 72)):
                draw.line(ends, fill=_WHITE, width=36)
    return image.resize((SIZE, SIZE), Image.Resampling.LANCZOS)
