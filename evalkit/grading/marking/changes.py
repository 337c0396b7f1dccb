"""What the instructor is told when a submission is graded again."""

from collections.abc import Iterator, Sequence

from evalkit.grading.gradebook.record import GivenMark
from evalkit.grading.gradebook.submissions import Scores
from evalkit.grading.lesson import Lesson
from evalkit.grading.marking import rules


def between(
    before: Scores, after: Scores, lesson: Lesson, marks: Sequence[GivenMark]
) -> Iterator[str]:
    """A sentence for each mark that was scaled, and one if a task or the score has changed."""
    is_code = {task.name: task.is_code for task in lesson.tasks}
    old, new = (
        {
            item.name: rules.apply(item, marks, item.max, is_code.get(item.name, True))
            for item in scores.items
        }
        for scores in (before, after)
    )
    for name, now in new.items():
        was = old.get(name)
        if was and was.item.max != now.item.max and None not in (was.points, now.points):
            yield (
                f"{now.item.title} is now out of {now.item.max:g}, so its mark of "
                f"{was.points:g} out of {was.item.max:g} was scaled to {now.points:g}."
            )
    maxima = [sum(each.item.max for each in marked.values()) for marked in (old, new)]
    tasks = [f"{new[name].item.title} was added" for name in new if name not in old]
    tasks += [f"{old[name].item.title} was removed" for name in old if name not in new]
    if tasks:
        was_total, total = (sum(m.item.score or 0 for m in each.values()) for each in (old, new))
        yield (
            f"{' and '.join(tasks)}, which changed the points so far from "
            f"{was_total:g} of {maxima[0]:g} to {total:g} of {maxima[1]:g}."
        )
    first, second = (
        round(sum(m.item.score or 0 for m in each.values() if m.item.kind == "exercise"), 6)
        for each in (old, new)
    )
    if first != second and not any(each.item.doubt for each in new.values()):
        is_same_file = before.stamp.version == after.stamp.version
        cause = "regrading the same file" if is_same_file else "a new file"
        yield f"{cause} changed the score from {first:g} to {second:g}."
