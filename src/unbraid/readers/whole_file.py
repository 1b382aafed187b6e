"""Reading one file to its end, and again if that shows a guess to have been wrong."""

from collections.abc import Callable

from unbraid.readers.context import Options, ReadContext
from unbraid.readers.detection import read_file
from unbraid.readers.files.sources import Source
from unbraid.readers.formats.acceptance import check_explained
from unbraid.readers.times.date_order import Dates


def read_whole(
    source: Source,
    options: Options,
    advance: Callable[[int], None],
    fill: Callable[[ReadContext], None] = read_file,
) -> ReadContext:
    """Read a file, and read it again if later dates show that the date order was guessed wrong."""
    room = options.spool.room
    fill(context := ReadContext(source, options, advance))
    if context.dates.seen:
        order, doubt = context.dates.settle(in_order=not any(p.by_time for p in context.fragments))
        if context.dates.used != [order]:
            options.spool.room = room
            context = ReadContext(source, options, advance)
            context.dates = Dates(order, fixed=True)
            fill(context)
        if doubt:
            context.problems.note(*doubt, "dates are ambiguous")
    for fragment in context.fragments:
        fragment.flush()
    check_explained(context)
    return context
