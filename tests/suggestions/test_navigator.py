"""An agent that only follows `suggest` plays small worlds, in variations that no example has."""

import random

import pytest

from emg_neo4j.suggestions import Navigator
from emg_neo4j.trajectory import ToolCall
from tests.suggestions.steps import push


class Flat:
    """Numbered places, all within reach. Cupboards must be opened."""

    def __init__(self, thing, source, target, others=("shelf 1", "cupboard 1")):
        self.task = f"put a clean {thing} on the {target}"
        self.thing, self.source, self.target = f"{thing} {len(thing)}", source, f"{target} 1"
        self.places = sorted({source, self.target, "sink 1", *others})
        self.opening = "You are in a room. You see a " + ", a ".join(self.places) + "."
        self.here, self.opened, self.held, self.clean, self.won = None, set(), False, False, False

    def solution(self):
        yield f"go to {self.source}"
        yield from [f"open {self.source}"] * self.closed()
        yield from [f"take {self.thing} from {self.source}", "go to sink 1", f"clean {self.thing} with sink 1"]
        yield from [f"go to {self.target}", f"put {self.thing} on {self.target}"]

    def closed(self):
        return str(self.here).startswith("cupboard") and self.here not in self.opened

    def candidates(self):
        found = [f"go to {place}" for place in self.places if place != self.here]
        if self.closed():
            return [*found, f"open {self.here}"]
        if self.held:
            return (
                found
                + [f"put {self.thing} on {self.here}"]
                + [f"clean {self.thing} with sink 1"] * (self.here == "sink 1")
            )
        return found + [f"take {thing} from {self.here}" for thing in self.things()]

    def things(self):
        return ["sponge 1"] * bool(self.here) + [self.thing] * (self.here == self.source and not self.held)

    def step(self, action):
        if action not in self.candidates():
            return "Nothing happens."
        verb = action.split()[0]
        self.here = action.removeprefix("go to ") if verb == "go" else self.here
        self.opened |= {self.here} if verb == "open" else set()
        self.held |= action.startswith(f"take {self.thing}")
        self.clean |= verb == "clean"
        self.won = verb == "put" and self.clean and self.here == self.target
        if verb not in ("go", "open"):
            return f"You {action}."
        return "It is closed." if self.closed() else "Here you see a " + ", a ".join(self.things()) + "."


class Lab:
    """Rooms in a row. A reading decides which box is right, and a wrong box ends the run."""

    ROOMS = ("porch", "hall", "store", "lab")

    def __init__(self, thing, weight, heavy, light, start=0):
        self.task = (
            f"Weigh the {thing}. If it is over 50 grams, choose the {heavy} box. If not, choose the {light} box."
        )
        self.thing, self.weight, self.boxes, self.room = thing, weight, (heavy, light), start
        self.right = f"choose {heavy if weight > 50 else light} box"
        self.opening = f"You are in the {self.ROOMS[start]}."
        self.won = self.lost = False

    def solution(self):
        return [*(f"go to {room}" for room in self.ROOMS[self.room + 1 :]), f"weigh {self.thing}", self.right]

    def candidates(self):
        found = [f"go to {room}" for number, room in enumerate(self.ROOMS) if abs(number - self.room) == 1]
        things = [self.thing, "chair", *(f"{box} box" for box in self.boxes)] * (self.room == 3)
        return [] if self.lost else found + [f"{verb} {thing}" for verb in ("weigh", "choose") for thing in things]

    def step(self, action):
        if action.startswith("go to"):
            self.room = self.ROOMS.index(action.split()[-1])
            return f"You enter the {self.ROOMS[self.room]}."
        self.won, self.lost = action == self.right, action.startswith("choose")
        return "Chosen." if self.lost else f"The scale shows {self.weight} grams."


class Maze:
    """Rooms joined by compass directions, laid out anew each time."""

    task = "find the coin"
    STEPS = {"north": (0, 1), "south": (0, -1), "east": (1, 0), "west": (-1, 0)}  # noqa: RUF012

    def __init__(self, rooms, *way):
        self.way, self.at, self.won = way, (0, 0), False
        self.cells = [(0, 0)]
        for direction in way:
            self.cells.append(self.beyond(self.cells[-1], direction))
        self.names = dict(zip(self.cells, rooms.split(), strict=True))
        self.opening = self.view()

    def beyond(self, cell, direction):
        return cell[0] + self.STEPS[direction][0], cell[1] + self.STEPS[direction][1]

    def view(self):
        return f"You are in the {self.names[self.at]}." + " There is a coin." * (self.at == self.cells[-1])

    def solution(self):
        return [*(f"go {direction}" for direction in self.way), "take coin"]

    def candidates(self):
        moves = [f"go {way}" for way in self.STEPS if self.beyond(self.at, way) in self.cells]
        return moves + ["take coin"] * (self.at == self.cells[-1])

    def step(self, action):
        self.won = action == "take coin"
        self.at = self.at if self.won else self.beyond(self.at, action.split()[1])
        return self.view()


@pytest.fixture
def examples_of(run_of):
    def make(*worlds):
        steps = [[(action, world.step(action)) for action in world.solution()] for world in worlds]
        return [(run_of(w.task, *s, opening=w.opening), 0.9) for w, s in zip(worlds, steps, strict=True)]

    return make


@pytest.fixture
def flats(examples_of):
    return examples_of(
        Flat("mug", "shelf 1", "desk"), Flat("pan", "cupboard 1", "table"), Flat("fork", "cupboard 2", "tray")
    )


def play(world, examples, *, listed=True):
    navigator, taken = Navigator(world.task, world.opening, examples), []
    while not world.won and len(taken) < 25:
        suggestions = navigator.suggest(world.candidates() if listed else None)
        if not suggestions:
            break
        taken.append(suggestions[0].action)
        push(navigator, taken[-1], world.step(taken[-1]))
    return taken


@pytest.mark.parametrize("listed", [True, False])
@pytest.mark.parametrize("source", ["shelf 1", "cupboard 3", "shelf 7"])
def test_it_searches_for_a_new_object_and_carries_it_through(flats, source, listed):
    world = Flat("teapot", source, "bench")
    taken = play(world, flats, listed=listed)
    assert world.won
    assert taken[-4:] == ["go to sink 1", "clean teapot 6 with sink 1", "go to bench 1", "put teapot 6 on bench 1"]


@pytest.mark.parametrize(("weight", "box"), [(51, "pink"), (49, "grey")])
def test_it_finds_the_way_and_takes_the_branch_that_the_reading_calls_for(examples_of, weight, box):
    cases = [("rock", 90), ("leaf", 2), ("brick", 700), ("pin", 1), ("nail", 8), ("bean", 3)]
    examples = examples_of(
        *(Lab(*case, "red", "blue", start) for start, case in zip([0, 1, 2] * 2, cases, strict=True))
    )
    taken = play(Lab("silver coin", weight, "pink", "grey"), examples)
    assert taken == ["go to hall", "go to store", "go to lab", "weigh silver coin", f"choose {box} box"]


def test_it_explores_a_map_that_differs_from_the_examples(examples_of):
    examples = examples_of(Maze("hall den attic", "north", "east"), Maze("den hall shed", "west", "north"))
    world = Maze("hall attic shed den cellar", "south", "south", "west", "west")
    assert len(play(world, examples)) <= 12
    assert world.won


def test_it_waits_until_the_result_that_the_example_waited_for(run_of):
    waits = [("check oven", "It is cold.")] * 2 + [("check oven", "It is ready.")]
    navigator = Navigator("bake bread", "", [(run_of("bake bread", *waits, "bake bread"), 1.0)])
    taken = []
    for result in ["It is cold."] * 4 + ["It is ready.", "Done."]:
        taken.append(navigator.suggest(["bake bread", "check oven"])[0].action)
        push(navigator, taken[-1], result)
    assert taken == ["check oven"] * 5 + ["bake bread"]


def test_a_candidate_comes_back_as_given_even_under_a_shorter_name(run_of):
    example = run_of("tidy up", "move metal fork in inventory to red box")
    candidates = ["Move red box to Fork", "Move metal pot to red box", "Move Fork to red box"]
    best = Navigator("tidy up", "", [(example, 1.0)]).suggest(candidates)[0]
    assert (best.action, best.evidence) == ("Move Fork to red box", (example.id,))


def test_an_action_that_ended_failed_runs_is_passed_over(run_of):
    wins = [(run_of("pick a fruit", f"pick {fruit}"), 1.0) for fruit in ("plum", "pear", "fig")]
    losses = [(run_of("pick a fruit", "pick acorn", success=False), 1.0)]
    candidates = ["pick acorn", "pick quince"]
    assert Navigator("pick a fruit", "", wins).suggest(candidates)[0].action == "pick acorn"
    assert Navigator("pick a fruit", "", wins + losses).suggest(candidates)[0].action == "pick quince"


def test_a_refused_action_is_not_suggested_again_until_something_changes(run_of):
    navigator = Navigator("ring", "a bell", [(run_of("ring", "ring bell"), 1.0)])
    push(navigator, "ring bell", "Nothing happens.")
    assert navigator.suggest(["ring bell"]) == []
    push(navigator, "unmute bell", "Done.")
    assert [each.action for each in navigator.suggest(["ring bell"])] == ["ring bell"]


def test_suggestions_depend_on_neither_the_order_of_input_nor_earlier_calls(flats):
    world, rng = Flat("teapot", "cupboard 3", "bench"), random.Random(0)
    asked, history = Navigator(world.task, world.opening, flats), []
    for action in world.solution():
        fresh = Navigator(world.task, world.opening, rng.sample(flats, len(flats)))
        for step in history:
            push(fresh, *step)
        candidates = world.candidates()
        asked.suggest()
        assert asked.suggest(candidates) == fresh.suggest(rng.sample(candidates, len(candidates))) != []
        history.append((action, world.step(action)))
        push(asked, *history[-1])


def test_with_no_examples_there_is_nothing_to_suggest():
    navigator = Navigator("anything", None, [])
    push(navigator, "go north", "")
    push(navigator, "", "")
    assert navigator.suggest() == navigator.suggest(["go north", ToolCall(name="f")]) == navigator.suggest([]) == []


def test_no_search_term_or_answer_of_another_question_is_suggested(run_of):
    steps = ("search[Ural Mountains]", "Gold is mined there."), "finish[yes]"
    examples = [(run_of(f"Is {metal} mined in Russia?", *steps), 0.8) for metal in ("gold", "tin", "zinc")]
    navigator = Navigator("Is salt mined in Peru, yes or no?", None, [*examples, (run_of("Who?", "Zoe is"), 0.8)])
    first = [each.action for each in navigator.suggest()]
    push(navigator, "search[Peru]", "A country.")
    assert set(first) == {"search[<query>]", "finish[<answer>]"}
    assert [each.action for each in navigator.suggest()] == ["finish[<answer>]"]


WORDS = ["go", "to", "north", "in", "from", "the", "take", "look", "open", "mug", "1", "f[", "]", "<a@1>", "\n", "İ"]


@pytest.mark.parametrize("seed", range(3))
def test_any_text_gives_only_candidates_and_no_word_that_is_one_examples_own(run_of, seed):
    rng = random.Random(seed)

    def text(*extra):
        return " ".join(rng.choices([*WORDS, *extra], k=rng.randrange(6)))

    for _ in range(20):
        runs = [
            run_of(f"do {text(own)}", *((f"take {text(own)}", text(own)) for _ in range(3)), text(), text(), text())
            for own in ("zed", "zoo", "z123")
        ]
        navigator = Navigator(f"do {text()}", text(), [(run, rng.random()) for run in runs])
        for _ in range(5):
            candidates = [text() for _ in range(12)]
            assert all(each.action in candidates for each in navigator.suggest(candidates))
            assert not any("z" in each.action for each in navigator.suggest())
            push(navigator, rng.choice(candidates), text())


def test_it_opens_the_door_to_a_place_that_is_not_yet_on_offer(run_of):
    example = run_of("feed the cat", "open door to yard", "go to yard", "feed cat", opening="You are in a hall.")
    navigator = Navigator("feed the cat", "You are in a hall.", [(example, 1.0)])
    assert [each.action for each in navigator.suggest(["open door to attic", "open door to yard"])] == [
        "open door to yard"
    ]


def test_it_does_what_the_last_observation_says_as_the_examples_did(run_of):
    def example(first, second):
        steps = [("read note", f"Next, {first}."), (first, f"Next, {second}."), (second, "Well done.")]
        return run_of("Do as you are told.", *steps), 1.0

    navigator = Navigator("Do as you are told.", None, [example("ring bell", "lift lid")])
    push(navigator, "read note", "Next, wind the clock.")
    candidates = ["ring bell", "wind clock", "lift lid", "fold map"]
    assert navigator.suggest(candidates)[0].action == "wind clock"
    push(navigator, "wind clock", "Next, fold the map.")
    assert navigator.suggest(candidates)[0].action == "fold map"


def test_it_follows_a_task_that_lists_its_steps_in_a_new_order(run_of):
    wordings = {"take": "Fetch the {}.", "open": "See that the {} is ajar.", "eat": "Have a bite of the {}."}

    def task(*commands):
        return "Welcome, friend. " + " ".join(wordings[verb].format(thing) for verb, thing in map(str.split, commands))

    courses = [
        ("take key", "open box", "eat bun"),
        ("open jar", "eat fig", "take cup"),
        ("eat pie", "take hat", "open bag"),
    ]
    wanted = ("open tin", "take nut", "eat plum")
    navigator = Navigator(task(*wanted), None, [(run_of(task(*course), *course), 0.8) for course in courses])
    for command in wanted:
        candidates = [f"{verb} {thing}" for verb in wordings for thing in ("nut", "plum", "tin")]
        assert navigator.suggest(candidates)[0].action == command
        push(navigator, command, "Done.")


def test_it_goes_back_to_where_it_saw_the_thing_to_put_something_in(run_of):
    task, hall, yard = "Put the ball in the tub.", "The hall. A tub is here. A way leads east.", "The yard. A ball."
    steps = [("go east", yard), "take ball", ("go west", hall), "put ball in tub"]
    navigator = Navigator(
        task, "The loft. A tub is here. A way leads north.", [(run_of(task, *steps, opening=hall), 1)]
    )
    push(navigator, "go north", "The shed. A ball. A way leads south.")
    push(navigator, "take ball", "Taken.")
    assert navigator.suggest(["go south", "drop ball"])[0].action == "go south"


def test_rooms_that_the_first_one_lists_are_not_next_to_each_other(run_of):
    hall = "You are in the hall. Exits: shed, shop."

    def errand(thing):
        steps = [
            ("go to shed", f"You are in the shed. You see a {thing}. Exits: hall."),
            (f"take {thing}", "Taken."),
            ("go to hall", hall),
            ("go to shop", "You are in the shop. Exits: hall."),
            (f"sell {thing}", "Sold."),
        ]
        return f"sell the {thing}", steps

    examples = [(run_of(task, *steps, opening=hall), 0.9) for task, steps in map(errand, ["rake", "hoe", "saw"])]
    task, steps = errand("spade")
    navigator = Navigator(task, hall, examples)
    for action, result in steps:
        assert navigator.suggest()[0].action == action
        push(navigator, action, result)


@pytest.mark.parametrize("gap", ["", " "])
@pytest.mark.parametrize("listed", [True, False])
def test_it_types_the_new_tasks_value_into_a_field(run_of, gap, listed):
    def steps(room):
        return [f"click{gap}[Edit]", f"type{gap}[room]{gap}[{room}]", f"click{gap}[Save]"]

    page = "Fields: room, desk. [Edit] [Save]"
    examples = [(run_of(f"Set the room to {room}.", *steps(room), opening=page), 0.9) for room in ("B-101", "C-202")]
    navigator, taken = Navigator("Set the room to D-303.", page, examples), []
    for _ in range(3):
        taken.append(navigator.suggest([*steps("D-303"), f"type{gap}[desk]{gap}[D-303]"] if listed else None)[0].action)
        push(navigator, taken[-1], page)
    assert taken == steps("D-303")


def texting(run_of, name, text, verb):
    steps = [("scroll down", f"You see: {name}."), f"tap {name}", f'{verb} "{text}" into Message', "tap Send"]
    return run_of(f'Text {name} "{text}".', *steps, opening="You see: Ida Moss. More below."), 0.9


@pytest.mark.parametrize("verb", ["type", "enter"])
def test_quoted_text_is_the_live_tasks_word_for_word_or_a_placeholder(run_of, verb):
    examples = [texting(run_of, name, "train is late", verb) for name in ("Ann Lee", "Bo Diaz", "Cy Park")]
    for task, text in [('Text Eva Ruiz "bring the keys".', "bring the keys"), ("Text Eva Ruiz.", "<text>")]:
        navigator = Navigator(task, "You see: Eva Ruiz.", examples)
        push(navigator, "tap Eva Ruiz", "Field Message. Send.")
        actions = [each.action for each in navigator.suggest()]
        assert f'{verb} "{text}" into Message' in actions
        assert "train" not in str(actions)


@pytest.mark.parametrize(("shown", "best"), [("Eva Ruiz", "tap Eva Ruiz"), ("Ida Moss", "scroll down")])
def test_it_scrolls_only_when_the_thing_is_not_on_the_screen(run_of, shown, best):
    examples = [texting(run_of, name, "hello there", "type") for name in ("Ann Lee", "Bo Diaz")]
    navigator = Navigator('Text Eva Ruiz "good night".', f"You see: {shown}. More below.", examples)
    assert navigator.suggest([f"tap {shown}", "scroll down"])[0].action == best


@pytest.mark.parametrize("typed", ["!@#$%", "$40", "ann owes bob"])
def test_an_examples_quoted_text_is_not_pieced_together_from_the_live_page(run_of, typed):
    example = run_of("Fill in form 1.", f'type "{typed}" into box', "click save", opening="A box.")
    navigator = Navigator("Fill in form 2.", "A box. Bob owes Ann $95, within 40 days.", [(example, 0.9)])
    actions = [each.action for each in navigator.suggest()]
    assert actions
    assert typed not in str(actions)
