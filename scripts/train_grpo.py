"""Some real steps of GRPO on HotpotQA questions, with guidance from the memory and an exact-match reward.

    pip install '.[trl]'
    python scripts/train_grpo.py --data DATA [--steps 4]

The memory learns from the runs of half the questions. The policy trains on the others, without search, so by default
on those with a yes or no answer: a tiny model gets no others right, and GRPO learns nothing from equal rewards.
"""

import argparse
import json
import re
import tempfile
import uuid
from pathlib import Path

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from emg_neo4j import Memory, read_trajectories
from emg_neo4j.integrations.trl import Coach


def normal(answer: str) -> str:
    return " ".join(word for word in re.findall(r"\w+", answer.casefold()) if word not in ("a", "an", "the"))


def exact_match(completions: list, answer: list[str], **_) -> list[float]:
    said = (re.split(r"[,.\n]", completion[-1]["content"].strip())[0] for completion in completions)
    return [float(normal(text) == normal(gold)) for text, gold in zip(said, answer, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--steps", type=int, default=4)
    parser.add_argument("--all-questions", action="store_true")
    options = parser.parse_args()
    runs = list(read_trajectories(options.data / "corpora/hotpotqa-fireact"))
    # A run that succeeded ends with finish[the answer].
    answers = {run.task: str(run.steps[-1].action).partition("[")[2].rstrip("]") for run in runs if run.success}
    remembered = set(sorted({run.task for run in runs})[::2])
    form = "Answer in a word or two." if options.all_questions else "Answer Yes or No."
    rows = [
        {"task": task, "answer": answer, "prompt": [{"role": "user", "content": f"{task}\n{form}"}]}
        for task, answer in sorted(answers.items())
        if task not in remembered and (options.all_questions or normal(answer) in ("yes", "no"))
    ]
    with Memory(f"grpo-{uuid.uuid4().hex[:8]}") as memory, tempfile.TemporaryDirectory() as folder:
        try:
            memory.ingest(run for run in runs if run.task in remembered)
            memory.learn()

            def chances() -> list[list[float]]:
                served = (memory.recall(row["task"]).items for row in rows)
                return [[item.probability for item in items if item.kind == "strategy"] for items in served]

            before = chances()
            coach = Coach(memory, max_tokens=150)
            settings = GRPOConfig(
                output_dir=folder,
                max_steps=options.steps,
                per_device_train_batch_size=4,
                num_generations=4,
                max_completion_length=8 if options.all_questions else 1,
                temperature=0.7,
                learning_rate=1e-5,
                use_cpu=True,
                bf16=False,
                gradient_checkpointing=False,
                logging_steps=1,
                save_strategy="no",
                report_to="none",
                disable_tqdm=True,
            )
            dataset = coach.dataset(Dataset.from_list(rows))
            trainer = GRPOTrainer(options.model, coach.reward(exact_match), settings, train_dataset=dataset)
            trainer.train()
            steps = [entry for entry in trainer.state.log_history if "reward" in entry]
            result = {
                "questions": len(rows),
                "with_strategies": sum(map(bool, before)),
                "rewards": [entry["reward"] for entry in steps],
                "gradient_norms": [round(entry["grad_norm"], 2) for entry in steps],
                "feedback": memory.stats().feedback,
                "with_changed_probabilities": sum(old != new for old, new in zip(before, chances(), strict=True)),
            }
            print(json.dumps(result))
        finally:
            memory.drop()


if __name__ == "__main__":
    main()
