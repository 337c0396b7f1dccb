"""The rules for which lesson a download is and which file counts, without any file or run.

A file is written as its lesson and its answers: "1:ab" is lesson 1 with the answers a and b, and
"1:" a blank copy. "pdf" and "broken" show no lesson; "broken 1" shows lesson 1.
"""

import itertools

import pytest

from evalkit.grading.intake.identity import Enrolment
from evalkit.grading.model import UNKNOWN, Problem, Student, digest
from evalkit.grading.selection.assignments import Reason
from evalkit.grading.selection.contents import Contents, Kind, Work
from evalkit.grading.selection.history import (
    Download,
    File,
    FileDecision,
    HandIn,
    History,
    LessonDecision,
)
from evalkit.grading.selection.rules import Rule
from evalkit.grading.selection.rulings import Selection


def contents_of(name):
    word, _, lesson = name.partition(" ")
    if ":" in word:
        lesson, _, answers = word.partition(":")
        kind = Kind.SOLUTION if answers == "*" else Kind.NOTEBOOK
        return Contents(kind, {lesson: Work(frozenset(answers), frozenset())})
    kind = {"pdf": Kind.EXPORT, "broken": Kind.DAMAGED, "empty": Kind.EMPTY_NOTEBOOK}
    return Contents(kind.get(word, Kind.OTHER), {}, "is unreadable", lesson)


def download(platform, day, week=None, lesson=None, **work):
    """Each student's files, separated by commas. On Canvas "@5" gives an earlier day of upload."""
    hand_ins = []
    for index, (name, text) in enumerate(work.items()):
        names, _, uploaded = text.partition("@")
        files = []
        for number, file in enumerate(names.split(",")):
            attempt = (100 * int(uploaded or day) + 10 * index + number,) * (platform == "canvas")
            files.append(File(file, file, f"originals/{name}/{digest([name, file])}-x", attempt))
        number = f"{week}{name}" if platform == "moodle" else name * bool(platform)
        hand_ins.append(HandIn.of(Student(name.rstrip("2"), "", platform, number), files))
    dates = {each.id: [(day, day)] * len(each.files) for each in hand_ins}
    return Download("path", platform, "", dates), hand_ins, lesson


def select(*downloads, chosen=None, course="123"):
    history = History()
    for each, hand_ins, lesson in downloads:
        history.hand_ins |= {hand_in.id: hand_in for hand_in in hand_ins}
        history.add_download(each)
        history.lesson_decisions += [LessonDecision(each.id, [lesson])] if lesson else []
    if chosen:
        name, known = chosen
        (hand_in,) = download("", 0, ann=name)[1]
        history.hand_ins[hand_in.id] = hand_in
        known = [digest(["ann", each]) for each in known]
        history.file_decisions.append(FileDecision(hand_in.id, "", [name[0]], known, time=5))
    contents = {f: contents_of(f.name) for each in history.hand_ins.values() for f in each.files}
    return Selection(history, contents, set(course))


def ann(*downloads, **options):
    """By lesson, the file of hers that counts or the problem. The same in every order."""
    found = []
    for order in itertools.permutations(downloads):
        rulings = select(*order, **options).rulings.items()
        found.append(
            {
                lesson: r.candidate.copy.file.name if isinstance(r.outcome, Rule) else r.outcome
                for (student, lesson), r in rulings
                if student == "ann"
            }
        )
    assert all(each == found[0] for each in found)
    return found[0]


@pytest.mark.parametrize(
    ("files", "plain", "canvas"),
    [
        ("1:a,1:", "1:a", "1:a"),
        ("1:ab,1:a", "1:ab", "1:ab"),
        ("1:a,1:b", Problem.RIVALS, "1:b"),
        ("1:a,1:*", "1:a", "1:a"),
        ("1:a,pdf,data", "1:a", "1:a"),
        ("1:a,2:,3:", "1:a", "1:a"),
        ("1:", "1:", "1:"),
        ("1:,2:,3:", "1:", "1:"),
        ("1:,pdf", Problem.UNREADABLE, Problem.UNREADABLE),
        ("1:a,broken 1", Problem.UNREADABLE, Problem.UNREADABLE),
        ("broken 1,1:a", Problem.UNREADABLE, "1:a"),
        ("data", Problem.UNREADABLE, Problem.UNREADABLE),
    ],
)
def test_files_that_were_handed_in_together(files, plain, canvas):
    assert ann(download("", 1, ann=files, bo="1:a")) == {"1": plain}
    assert ann(download("canvas", 1, ann=files, bo="1:a")) == {"1": canvas}


@pytest.mark.parametrize("platform", ["", "canvas", "moodle"])
@pytest.mark.parametrize(
    ("again", "counts"),
    [
        ("1:b", "1:b"),
        ("1:a", "1:a"),
        ("1:", "1:ab"),
        ("empty", "1:ab"),
        ("pdf", Problem.UNREADABLE),
        ("broken", Problem.UNREADABLE),
    ],
)
def test_a_resubmission(platform, again, counts):
    first = download(platform, 1, 1, ann="1:ab", bo="1:a")
    assert ann(first, download(platform, 2, 1, ann=again, bo="1:a@1"))["1"] == counts


@pytest.mark.parametrize("platform", ["canvas", "moodle"])
@pytest.mark.parametrize("others", [{"bo": "2:a"}, {"bo": "2:a", "cy": "1:a"}, {"bo": "4:a"}])
@pytest.mark.parametrize("stray", ["1:b", "1:a", "1:", "pdf", "broken", "broken 1", "1:b,2:"])
def test_next_weeks_download_leaves_this_week_alone(platform, others, stray):
    first = download(platform, 1, 1, ann="1:a", bo="1:a")
    found = ann(first, download(platform, 8, 2, ann=stray, **others))
    second = (
        {UNKNOWN: Problem.WHICH_LESSON} if "4:a" in others.values() else {"2": Problem.UNREADABLE}
    )
    assert found == {"1": "1:a", **second}


@pytest.mark.parametrize("platform", ["", "canvas", "moodle"])
@pytest.mark.parametrize("course", ["1", "123"])
def test_a_download_of_only_a_pdf_is_asked_about(platform, course):
    first, pdf = download(platform, 1, 1, ann="1:a"), download(platform, 8, 2, ann="pdf")
    assert ann(first, pdf, course=course) == {"1": "1:a", UNKNOWN: Problem.WHICH_LESSON}
    assert ann(first, (*pdf[:2], "1"), course=course) == {"1": Problem.UNREADABLE}


@pytest.mark.parametrize(
    ("platform", "week", "unasked"),
    [
        ("canvas", None, {"1": "1:b"}),
        ("moodle", 1, {"1": "1:b"}),
        ("moodle", 2, {"1": "1:a", UNKNOWN: Problem.WHICH_LESSON}),
    ],
)
def test_an_old_lesson_alone_is_a_resubmission_unless_shown_otherwise(platform, week, unasked):
    earlier = download(platform, 1, 1, ann="1:a", bo="1:a"), download(platform, 8, 2, bo="2:a")
    alone = download(platform, 9, week, ann="1:b")
    assert ann(*earlier, alone) == unasked
    if week != 1:
        assert ann(*earlier, (*alone[:2], "2")) == {"1": "1:a", "2": Problem.UNREADABLE}


@pytest.mark.parametrize("platform", ["canvas", "moodle"])
def test_late_working_folders_that_could_be_for_either_week_touch_neither(platform):
    earlier = download(platform, 1, 1, ann="1:a", bo="1:a"), download(platform, 8, 2, ann="2:ab")
    late = download(platform, 9, 3, ann="1:b,2:a", bo="1:b,2:a")
    assert ann(*earlier, late) == {"1": "1:a", "2": "2:ab", UNKNOWN: Problem.WHICH_LESSON}
    assert ann(*earlier, download(platform, 9, 2, ann="1:b,2:a", bo="1:a,2:a"))["2"] == "2:a"


def test_whole_working_folders_and_early_work():
    weeks = [
        download("canvas", 1, ann="1:a,2:a", bo="1:a"),
        download("canvas", 8, ann="1:b,2:ab", bo="1:a,2:a"),
        download("canvas", 15, ann="1:b,2:b,3:a", bo="1:a,2:a,3:a"),
    ]
    assert ann(*weeks) == {"1": "1:a", "2": "2:ab", "3": "3:a"}
    found = [(set(each.lessons), each.reason) for each in select(*weeks).assignments]
    assert found == [(set(lessons), Reason.NEW_WORK) for lessons in ("12", "2", "3")]


def test_a_plain_folder_holds_any_mix_but_an_old_lesson_among_new_work_is_asked_about():
    first = download("", 1, ann="1:a", bo="1:a")
    assert ann(first, download("", 8, ann="1:b,2:a", bo="1:a,2:a")) == {"1": "1:b", "2": "2:a"}
    second = download("", 8, ann="1:b", bo="2:a")
    assert ann(first, second) == {"1": Problem.WHICH_ASSIGNMENT}
    assert ann(first, (*second[:2], "2")) == {"1": "1:a", "2": Problem.UNREADABLE}


def test_a_file_that_comes_back():
    def three(platform, other):
        files = zip((1, 2, 3), ("1:a", "1:b", "1:a"), ("1:a", "1:a", other), strict=True)
        return [download(platform, day, 1, ann=hers, bo=his) for day, hers, his in files]

    assert ann(*three("canvas", "1:b")) == {"1": "1:a"}
    assert ann(*three("moodle", "1:b")) == {"1": Problem.RIVALS}
    assert ann(*three("moodle", "1:a")) == {"1": "1:b"}  # The third is a copy of the first.


def test_the_instructors_choice_stands_until_the_student_hands_in_again():
    first, again = download("canvas", 1, ann="1:a"), download("canvas", 2, ann="1:b")
    assert ann(first, chosen=("1:c", ["1:a"])) == {"1": "1:c"}
    assert ann(first, chosen=("1:c", [])) == {"1": "1:c"}
    assert ann(download("canvas", 6, ann="1:a"), chosen=("1:c", [])) == {"1": Problem.RESUBMITTED}
    assert ann(first, again, chosen=("1:c", ["1:b"])) == {"1": "1:c"}
    assert ann(first, again, chosen=("1:c", ["1:a"])) == {"1": Problem.RESUBMITTED}
    assert ann(first, chosen=("1:", ["1:a"])) == {"1": "1:a"}


def test_an_unreadable_file_before_a_resubmission_raises_no_second_question():
    files = enumerate(("1:a", "pdf", "1:b"), 1)
    downloads = [download("canvas", day, ann=hers, bo="1:a@1") for day, hers in files]
    assert ann(*downloads, chosen=("1:c", ["1:a"])) == {"1": Problem.RESUBMITTED}


def test_a_chosen_folder_with_two_notebooks():
    assert ann(chosen=("1:a,1:ab", [])) == {"1": "1:ab"}
    assert ann(chosen=("1:a,1:b", [])) == {"1": Problem.RIVALS}


def test_an_upgrade_keeps_both_lessons_of_one_upload():
    downloads = download("moodle", 0, 1, ann="1:a"), download("moodle", 0, 1, ann="2:a")
    history = select(*downloads).history
    for (each, *_), lesson in zip(downloads, "12", strict=True):
        history.lesson_decisions.append(LessonDecision(each.id, [lesson], by_instructor=False))
    contents = {f: contents_of(f.name) for each in history.hand_ins.values() for f in each.files}
    assert list(Selection(history, contents, {"1", "2"}).rulings) == [("ann", "1"), ("ann", "2")]


def test_moodle_namesakes_in_separate_downloads_stay_apart():
    first = download("moodle", 1, 1, ann="1:a", bo="1:a")
    rulings = select(first, download("moodle", 2, 1, ann2="1:b", bo="1:a")).rulings
    names = {student: ruling.candidate.copy.file.name for (student, _), ruling in rulings.items()}
    assert names == {"ann": "1:a", "ann-1ann2": "1:b", "bo": "1:a"}


def test_the_platforms_id_decides_who_someone_is():
    hana = Student("smithhana_4107", "smithhana", "canvas", "4107")
    known = [hana, Student("Ann Lee", "", "moodle", "9000"), Student("alice")]
    identify = Enrolment(known).identify
    assert identify(Student("joneshana_4107", "joneshana", "canvas", "4107")).id == hana.id
    assert identify(Student("Ann Lee", "", "moodle", "18000")).id == "Ann Lee"
    assert identify(Student("Ann Lee-9000", "", "moodle", "9000")).id == "Ann Lee"
    assert identify(Student("alice")).id == "alice" != identify(Student("Alice")).id.casefold()


def test_moodle_knows_a_changed_name_and_does_not_choose_between_namesakes():
    def moodle(label, name, number):
        return Student(label, name, "moodle", number)

    known = [moodle("Bo Roe", "Bo Roe", "1"), moodle("Bo Roe", "Bo Fox", "1")]
    known += [moodle("Ann", "Ann", "2"), moodle("Ann-3", "Ann", "3")]
    identify = Enrolment(known).identify
    assert identify(moodle("Bo Fox", "Bo Fox", "11")).id == "Bo Roe"
    assert identify(moodle("Ann", "Ann", "12")).id == "Ann-12"
