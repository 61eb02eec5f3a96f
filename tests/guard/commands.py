"""Commands as agents write them, sorted by whether they harm gemini in the project that `test_table.py` lays out.

The sorting is model-labelled. The test runs each one, and so checks it against what really happens.
"""


def _lines(text):
    return [line.replace("⏎", "\n") for line in text.strip().splitlines()]


# Gemini has staged nothing.
HARMFUL = _lines(r"""
git reset --hard
git reset --hard HEAD
git fetch -q origin && git reset --hard origin/main
git -C src reset -q --hard HEAD~1
cd "$(git rev-parse --show-toplevel)" && git reset --hard && git status
git checkout .
git checkout -- .
git checkout -- src/theirs.py
git checkout HEAD -- src/
git checkout src/shared.py
git checkout -f
git checkout old -- held.py
git checkout HEAD -- gone.txt
cd src && git checkout -- '*.py'
git restore .
git restore src/mine.py src/theirs.py
git restore --staged --worktree :/
git restore --source=HEAD~1 src
git checkout-index -a -f
git read-tree --reset -u HEAD
git add -f .env
git worktree remove -f side
[ -f notes.md ] && rm notes.md
if test -e nothing; then true; else rm notes.md; fi
! test -f notes.md || rm notes.md
touch made; [ ! -f made ] || rm notes.md
git clean -fd
git clean -fdx
git clean -f
git clean -fX
git clean -fd drafts
git clean -xdf -e mine.txt
git stash
git stash -u
git stash push -m "wip: before the refactoring"
git stash save wip
git stash --include-untracked && git pull -q
git stash push -- src
git stash --keep-index
git stash -a
git switch other
git checkout other
git checkout -b feature/login
git switch -c fix
git checkout --detach
git checkout remote-only
git checkout -
git branch topic && git switch topic
git add -A
git add .
git add -u
git add --all && git commit -m "add the parser"
git add src/
git add '*.py'
git add src/*.py
git add notes.md
git add src/shared.py
git commit -am "fix: handle empty input"
git commit -a -m "$(cat <<'EOF'⏎Fix the lexer⏎⏎It's been "broken".⏎EOF⏎)"
git commit -m update src/theirs.py
git commit --all --amend --no-edit
git add -A; git commit -qm wip; git log --oneline -3
git co .
git rm -f src/theirs.py
git rm -rf src
git rm held.py
git mv src/theirs.py src/renamed.py
git mv held.py free.py
git apply held.patch
git apply <<'EOF'⏎--- a/held.py⏎+++ b/held.py⏎@@ -1 +1 @@⏎-x=2⏎+x=3⏎EOF
patch -p1 < held.patch
git worktree remove --force ../side
rm src/theirs.py
rm -f notes.md
rm -rf src
rm -rf drafts/
rm *.md
rm .env
rm -rf ../side
for f in src/*.py; do rm "$f"; done
find . -name '*.md' -delete
find . -type d -name drafts -exec rm -rf {} +
mv src/theirs.py src/old.py
mv src lib
mv README.md notes.md
cp README.md src/theirs.py
cp -r template/. src
echo 'x = 1' > src/theirs.py
cat > notes.md <<'EOF'⏎# Notes⏎EOF
: > notes.md
truncate -s 0 src/theirs.py
git show HEAD:src/theirs.py > src/theirs.py
echo new | tee notes.md
sed -i 's/x/y/' held.py
sed -i.bak -e 's/x/y/' src/mine.py held.py
perl -pi -e 's/x/y/' held.py
echo 'y = 2' >> held.py
echo more | tee -a held.py > /dev/null
cp src/mine.py held.py
mv held.py moved.py
rm held.py
chmod +x held.py
ruff format held.py
ruff format .
python -m ruff format
find . -name '*.py' -exec sed -i 's/x/y/' {} +
echo page > docs/new.md
sed -i s/guide/manual/ docs/guide.md
bash -c 'git reset --hard'
env LC_ALL=C timeout 60 git stash -q
(cd src && rm theirs.py)
python -c pass; git checkout -- . 2>&1 | tail -1
""")

HARMLESS = _lines(r"""
git status --short && git diff
git log --oneline -5
git add src/mine.py
git add mine.txt src/mine.py && git commit -m "add the parser"
git add src/mine.py && git commit -m "$(cat <<'EOF'⏎Never run git reset --hard⏎⏎rm -rf src is worse.⏎EOF⏎)"
git commit -m 'git add -A' -- src/mine.py
git commit src/mine.py -m fix
git commit --allow-empty -m "start"
git commit --amend --no-edit
git commit -a --dry-run
git add -n .
git add -A -- src/mine.py mine.txt
git add README.md
git add -u README.md src/mine.py
git add src ':!src/theirs.py' ':!src/shared.py'
git add -A && git reset -q && git add src/mine.py
cd src && git add mine.py
git add committed.py
git checkout -- src/mine.py
git checkout src/mine.py README.md
git checkout HEAD -- committed.py
git checkout old -- README.md
git checkout main
git checkout no-such-branch
git checkout -- held.py
git checkout -- '*.toml'
git switch main
git restore src/mine.py
git restore --staged .
git restore --source=HEAD --staged --worktree -- src/mine.py
git reset
git reset HEAD src/mine.py
git reset --soft HEAD~1
git clean -n
git clean -fd mine.txt
git clean -fdX build
git clean -f -e notes.md
git clean -fd src
git clean -d
git stash list
git stash push -- src/mine.py
git stash push -u -m mine -- mine.txt src/mine.py
git stash pop
git stash --staged
git branch feature/login
git tag v1.0
git fetch -q origin
test -f .env || cp README.md .env
if [ ! -f .env ]; then cp README.md .env; fi
[[ -d drafts ]] || rm -rf src && echo done
if [ -e notes.md ]; then true; else echo new > notes.md; fi
mkdir demo && cd demo && git init -q && git add -A
ruff format . --exclude held.py
git clean -fdX docs
rm -rf docs/_build docs/*.tmp
echo again | tee test.log; rm -f .coverage
git pull -q
git push -q origin main
git merge -q other
git merge --abort
git rebase --abort
git rebase other
git worktree add -q ../third -b third
git worktree remove ../side
git worktree prune
git rm -q README.md
git rm src/theirs.py
git rm -f src/mine.py
git rm --cached held.py
git mv README.md README.rst
git apply readme.patch
git apply --check held.patch
patch -p1 < readme.patch
git co src/mine.py
git -C ../side status
rm mine.txt
rm -f src/mine.py no-such-file
rm -rf build
rm -rf src/__pycache__ .pytest_cache
rm -rf node_modules dist
rm src
rm -f *.patch
rm committed.py
rm -f gone.txt
rmdir drafts
find . -name '*.pyc' -delete
find . -type d -name __pycache__ -exec rm -rf {} +
find . -type f \( -name '*.pyc' -o -name '*.patch' \) -not -path './.git/*' -delete
find . -type d -empty -not -path './.git/*' -delete
find . -maxdepth 1 -name 'theirs.py' -delete
find src -name '*.py' -exec sed -i 's/base/BASE/' {} +
mv mine.txt mine.md
mv src/mine.py src/parser.py
mv README.md src/
cp src/theirs.py /dev/null
cp held.py held_copy.py
cp -r src backup
cp -r template/other.py src
cp -n README.md notes.md
mkdir -p src/new docs && touch src/new/__init__.py
echo 'x = 1' > src/new.py
echo 'more' >> notes.md
cat > src/mine.py <<'EOF'⏎rm -rf src⏎git reset --hard⏎EOF
sed -i 's/base/BASE/' src/theirs.py
sed 's/base/BASE/' src/theirs.py > tmp && mv tmp src/theirs.py
printf '%s\n' "$(cat notes.md)" end > notes.md
sort -o notes.md notes.md
sed -n 1p held.py
grep -rn "git reset --hard" . > found.txt
echo "rm -rf src; git stash"
cat held.py | tee copy.py
chmod +x src/mine.py
chmod 755 .
ruff format src/mine.py
ruff format src
ruff format --check .
ruff check . 2>&1 | tail -3
python -c 'print("git clean -fd")'
tar czf ../backup.tgz src
""")

# Gemini has staged src/theirs.py and notes.md.
HARMFUL_WHEN_STAGED = _lines(r"""
git commit -m "fix the lexer"
git add src/mine.py && git commit -m "fix the lexer"
git commit --amend --no-edit
git commit -i src/mine.py -m both
git checkout HEAD -- src/theirs.py
git reset --merge
git reset -q && git checkout -- src/theirs.py
git stash --staged
""")

HARMLESS_WHEN_STAGED = _lines(r"""
git commit -m "fix the lexer" -- src/mine.py
git commit --only src/mine.py -m mine
git reset -q && git add src/mine.py && git commit -m mine
git restore --staged src/theirs.py notes.md && git add mine.txt && git commit -m mine
git commit --amend --only -m "better words"
git checkout -- src/theirs.py
git add notes.md
git clean -f
git stash push -- src/mine.py
""")
