"""One story that every agent can go through."""

from tests.sample_shop import ANSWERS, PROMPTS, STEPS, SUMMARY


def steps(agent):
    """Pauses after each call."""

    def worked(session, prompt, step_names, answer):
        agent.ask(session, prompt)
        for name in step_names:
            text, *tool = STEPS[name]
            yield agent.reply(session, text, tool)
        yield agent.reply(session, answer)

    main = agent.start(PROMPTS["bug"])
    yield from worked(main, PROMPTS["bug"], ["cart", "fix"], ANSWERS["bug"])
    yield from worked(main, "Round every price to five cents.", [], "That would change what customers pay. Go ahead?")
    agent.undo(main)
    agent.ask(main, PROMPTS["coupon"])
    yield agent.reply(main, "A helper will find the uses.", ("task", {"prompt": "Find coupons"}, "It has begun."))
    helper = agent.start("Find coupons", parent=main)
    yield from worked(helper, "Find coupons", ["uses"], "They are checked in one place, shop/coupons.py.")
    agent.prune(main)
    yield from worked(main, "Has the helper finished?", [], ANSWERS["coupon"])
    agent.compact(main, SUMMARY)
    yield from worked(main, PROMPTS["invoice"], [], "The invoice has a row for the coupon now.")
    yield from worked(agent.fork(main), PROMPTS["build"], ["build"], ANSWERS["build"])


def tell(agent):
    for _ in steps(agent):
        pass


def turn(agent, session, prompt="Go on."):
    agent.ask(session, prompt)
    agent.reply(session, f"Done: {prompt}")
