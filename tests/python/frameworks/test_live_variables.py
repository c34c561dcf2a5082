"""Which variable of one traced function is which of the other: in one model, and across two instances."""

import unittest

import numpy as np
import pytest
import tensorflow as tf
from support import changes
from tf_support import SPEC, Model, diff, traced, variables

import opdiff


class Scale(tf.Module):
    def __init__(self, name=None):
        self.w = tf.Variable([1.0, 2.0], name=name)


def only(first, second):
    return ("interface.name", f"{first}, which only the first captures", f"{second}, which only the second captures")


def test_a_variable_with_another_name_is_another_variable():
    online, target, again = variables("online", "target", "online")
    assert changes(diff(lambda x: x * online, lambda x: x * target)) == {("interface.name", "online", "target")}
    assert diff(lambda x: x * online, lambda x: x * target, ignore="interface").same
    assert diff(lambda x: x * online, lambda x: x * again).same


def test_within_one_model_an_equal_variable_is_no_stand_in():
    a, b, bias = variables("w", "w", None)
    assert changes(diff(lambda x: x * a + bias, lambda x: x * b + bias)) == {only("w", "w")}


def test_nameless_variables_side_by_side_are_of_one_model_and_the_report_says_where():
    online, target = variables(None, None)
    assert changes(diff(lambda x: x * online, lambda x: x * target)) == {
        only("online (in one scope with target)", "target (in one scope with online)")
    }
    assert diff(lambda x: x * online, lambda x: x * target, ignore="interface").same
    model = Model()
    assert changes(diff(lambda x: x * model.scale, lambda x: x * model.shift)) == {only("Model.scale", "Model.shift")}
    by_key = dict(zip("ab", variables(None, None)))
    assert changes(diff(lambda x: x * by_key["a"], lambda x: x * by_key["b"])) == {only("dict['a']", "dict['b']")}
    listed = variables(None, None)
    assert changes(diff(lambda x: x * listed[0], lambda x: x * listed[1])) == {
        only("item 0 (in one list with item 1)", "item 1 (in one list with item 0)")
    }


@pytest.mark.parametrize("name", [None, "w"])
@pytest.mark.parametrize(
    ("owner", "members", "paths"),
    [
        (tf.Module, lambda a, b: {"online": a, "target": b}, ("Module.online.w", "Module.target.w")),
        (tf.Module, lambda a, b: {"nets": [a, {"t": (b,)}]}, ("Module.nets[0].w", "Module.nets[1]['t'][0].w")),
        (tf.train.Checkpoint, lambda a, b: {"online": a, "target": b}, ("Checkpoint.online.w", "Checkpoint.target.w")),
    ],
    ids=["attributes", "containers", "checkpoint"],
)
def test_variables_with_one_owner_are_of_one_model(name, owner, members, paths):
    online, target, model = Scale(name), Scale(name), owner()
    before, after = traced(lambda x: x * online.w), traced(lambda x: x * target.w)
    opdiff.assert_same(before, after)
    for key, member in members(online, target).items():
        setattr(model, key, member)
    assert changes(opdiff.diff(before, after)) == {only(*paths)}
    opdiff.assert_same(before, after, ignore="interface")


def test_two_layers_of_one_keras_model_are_not_two_instances():
    class Agent(tf.keras.Model):
        def __init__(self):
            super().__init__()
            self.online, self.target = tf.keras.layers.Dense(2), tf.keras.layers.Dense(2)
            self.online.build((1, 2))
            self.target.build((1, 2))
            self.target.set_weights(self.online.get_weights())

    agent, other = Agent(), Agent()
    assert changes(diff(lambda x: agent.online(x[None]), lambda x: agent.target(x[None]))) == {
        only(f"Agent.online.{weight}", f"Agent.target.{weight}") for weight in ("kernel", "bias")
    }
    other.online.set_weights(agent.online.get_weights())
    assert diff(lambda x: agent.online(x[None]), lambda x: other.online(x[None])).same


def dense():
    layer = tf.keras.layers.Dense(2, kernel_initializer="ones", use_bias=False)
    layer.build((1, 2))
    return layer


def sequential():
    return tf.keras.Sequential([tf.keras.Input([2]), dense()])


class Plain:
    pass


class Slotted:
    __slots__ = ("online", "target")


def holding(kind, **members):
    owner = kind()
    for name, member in members.items():
        setattr(owner, name, member)
    return owner


def moved(old, new):
    return ("interface.path", old, new)


@pytest.mark.parametrize("kind", [tf.Module, tf.keras.Model, Plain])
@pytest.mark.parametrize("part", [dense, sequential])
def test_two_instances_variables_go_by_their_paths(kind, part):
    old, new = holding(kind, online=part(), target=part()), holding(kind, target=part(), online=part())
    before, after = traced(lambda x: old.online(x[None])), traced(lambda x: new.target(x[None]))
    assert changes(opdiff.diff(before, after)) == {moved("online.kernel", "target.kernel")}
    opdiff.assert_same(before, after, ignore="interface")
    opdiff.assert_same(before, traced(lambda x: new.online(x[None])))

    def error(first, second):
        return lambda x: first(x[None]) - 2 * second(x[None])

    assert diff(error(old.online, old.target), error(new.target, new.online)).verdict == "different"
    assert diff(error(old.online, old.target), error(new.online, new.target)).same


def test_a_key_is_a_name_and_a_place_in_a_list_or_a_counter_is_none():
    def made():
        layer = dense()
        lists = {"_online": variables(None, None), "_target": variables(None)}
        return holding(tf.Module, layers={"a": Scale(), "b": Scale()}, by_name={layer.name: layer}, **lists)

    old, new = made(), made()
    assert diff(lambda x: x * old._online[0], lambda x: x * new._online[1]).same
    old.nets, new.nets = ({"a": [Scale()], "b": [Scale()]} for _ in range(2))
    assert changes(diff(lambda x: x * old.nets["a"][0].w, lambda x: x * new.nets["b"][0].w)) == {
        moved("nets['a'].w", "nets['b'].w")
    }
    assert changes(diff(lambda x: x * old._online[0], lambda x: x * new._target[0])) == {moved("online", "target")}
    assert changes(diff(lambda x: x * old.layers["a"].w, lambda x: x * new.layers["b"].w)) == {
        moved("layers['a'].w", "layers['b'].w")
    }
    assert diff(*(lambda x, model=model: next(iter(model.by_name.values()))(x[None]) for model in (old, new))).same


def test_a_wrapper_or_an_alias_on_one_side_is_no_change_and_a_namesake_in_a_part_is():
    old, new = (holding(Scale, target=Scale()) for _ in range(2))
    assert changes(diff(lambda x: x * old.w, lambda x: x * new.target.w)) == {moved("w", "target.w")}
    checkpoint = tf.train.Checkpoint(model=new)
    new.alias = new.w
    assert diff(lambda x: x * old.w, lambda x: x * checkpoint.model.w).same
    assert diff(lambda x: x * old.target.w, lambda x: x * new.target.w).same
    assert changes(diff(lambda x: x * old.w, lambda x: x * new.target.w)) == {moved("w", "target.w")}


def test_training_one_of_two_keras_models_does_not_move_its_variables():
    old, new = sequential(), sequential()
    new.compile("sgd", "mse")
    new.fit(np.zeros((1, 2)), np.zeros((1, 2)), verbose=0)
    assert diff(lambda x: old(x[None]), lambda x: new(x[None])).same


def test_loaded_models_agree_with_their_files():
    def saved(name, used, order):
        module = holding(tf.Module, **{key: tf.Variable([1.0, 2.0]) for key in order}, head=sequential())
        module.f = tf.function(lambda x: x * getattr(module, used), input_signature=[SPEC], autograph=False)
        tf.saved_model.save(module, name, signatures=module.f)
        return module, tf.saved_model.load(name)

    module, first = saved("first", "online", ["online", "target"])
    _, again = saved("again", "online", ["target", "online"])
    _, other = saved("other", "target", ["online", "target"])
    assert opdiff.diff("first", "other").verdict == "different"
    for pick in (lambda model: model.f, lambda model: model.signatures["serving_default"]):
        assert changes(opdiff.diff(pick(first), pick(other))) == {moved("online", "target")}
        opdiff.assert_same(pick(first), pick(again))
    assert diff(lambda x: x * module.online, lambda x: x * first.online).same
    assert changes(diff(lambda x: x * module.online, lambda x: x * first.target)) == {moved("online", "target")}
    kernels = module.head.layers[0].kernel.value, first.head._layers[1]._kernel
    assert diff(lambda x: x * kernels[0], lambda x: x * kernels[1]).same


@pytest.mark.parametrize(
    ("hold", "path"),
    [
        (lambda a, b: holding(Plain, online=a, target=b), "Plain.{}.kernel"),
        (lambda a, b: holding(Slotted, online=a, target=b), "Slotted.{}.kernel"),
        (lambda a, b: holding(Plain, online=[a], target=[b]), "Plain.{}[0].kernel"),
        (lambda a, b: holding(Plain, online=holding(Plain, q=a), target=holding(Plain, q=b)), "Plain.{}.q.kernel"),
        (lambda a, b: {"online": a, "target": b}, "dict['{}'].kernel"),
    ],
    ids=["attributes", "slots", "lists", "nested", "dict"],
)
def test_parts_of_one_plain_object_are_of_one_model(hold, path):
    online, target = dense(), dense()
    before, after = traced(lambda x: online(x[None])), traced(lambda x: target(x[None]))
    opdiff.assert_same(before, after)
    _agent = hold(online, target)
    assert changes(opdiff.diff(before, after)) == {only(path.format("online"), path.format("target"))}
    opdiff.assert_same(before, after, ignore="interface")


@pytest.fixture
def old_model():
    return Scale()


@pytest.fixture
def new_model():
    return Scale()


class TestTwoInstances:
    def test_may_be_fixtures_or_attributes(self, old_model, new_model):
        self.old, self.new = old_model, new_model
        assert diff(lambda x: x * old_model.w, lambda x: x * new_model.w).same

    def test_may_be_attributes_of_the_class_or_globals(self, monkeypatch):
        old, new = Scale(), Scale()
        for name, model in (("old", old), ("new", new)):
            monkeypatch.setattr(type(self), name, model, raising=False)
            monkeypatch.setitem(globals(), name, model)
        assert diff(lambda x: x * old.w, lambda x: x * new.w).same

    def test_may_be_keyword_arguments(self):
        def compare(**models):
            return diff(lambda x: x * models["old"].w, lambda x: x * models["new"].w)

        assert compare(old=Scale(), new=Scale()).same


def test_what_merely_keeps_two_instances_does_not_make_them_one():
    case = holding(unittest.TestCase, old=Scale(), new=Scale())
    both = [case.old, case.new]
    copy = traced(lambda x: both[1].w.assign(both[0].w))
    copy(tf.zeros(2))
    before, after = traced(lambda x: x * case.old.w), traced(lambda x: x * case.new.w)
    dead = tf.Module()
    dead.members = [dead, *both]
    del dead
    opdiff.assert_same(before, after)


def test_two_instances_stay_two_after_their_weights_are_copied():
    old, new = Model(), Model()
    for source, copy in zip(old.variables, new.variables):
        copy.assign(source)
    assert diff(lambda x: x * old.shift, lambda x: x * new.shift).same


def test_two_instances_variables_go_by_name_even_if_values_are_ignored():
    a, b, other_a, other_b = variables("w_1", "w_2", "w_1", "w_2")
    assert diff(lambda x: x * a + b, lambda x: x * other_a + other_b).same
    assert not diff(lambda x: x * a + b, lambda x: x * other_b + other_a, ignore="constants").same


def test_one_variable_used_twice_is_not_two():
    a, b, c = variables(None, None, None)
    assert not diff(lambda x: x * a + a, lambda x: x * b + c).same
