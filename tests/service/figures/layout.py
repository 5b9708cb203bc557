"""Looking at a figure as it is drawn."""

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from seqplan_service.render import figures
from seqplan_service.render.figures import drawing


def chart(results, name):
    return figures.figures(results)[name].build()


def collisions(a_chart):
    """Measure the drawn text: name whatever overlaps other text or leaves the figure."""
    with matplotlib.rc_context(drawing._STYLE):
        figure = drawing._figure(a_chart)
        renderer = FigureCanvasAgg(figure).get_renderer()
        figure.draw_without_rendering()
        texts = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
        boxes = [(text.get_text(), text.get_window_extent(renderer)) for text in texts]
    page = figure.bbox.padded(1)
    found = [
        text for text, box in boxes if not (page.contains(*box.min) and page.contains(*box.max))
    ]
    for place, (text, box) in enumerate(boxes):
        found += [(text, other) for other, its in boxes[:place] if box.padded(-1).overlaps(its)]
    return found
