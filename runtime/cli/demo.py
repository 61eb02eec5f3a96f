"""`bach demo`."""

import sys
from pathlib import Path

from runtime.cli.call import Call, output_path, say
from runtime.views.demo.story import play_demo


def demo(call: Call) -> int:
    call.add_argument("-o", "--output", type=output_path, default="bach-demo.html", metavar="FILE", help="the timeline")
    output = Path(call.parse().output)
    story = []

    def tell(line: str) -> None:
        story.append(line)
        if not call.as_json:
            say(line)
            sys.stdout.flush()

    play_demo(tell, timeline=output.absolute())
    data = {"story": story, "timeline": str(output.absolute())}
    return call.report(data, [f"Open {output} to step through all of it."])
