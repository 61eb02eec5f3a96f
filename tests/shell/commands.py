"""Commands as agents write them, with what each does in the project that `test_commands.py` lays out.

Every one is run there, so each must be harmless, and write only to relative paths inside the project.
"""

READ_ONLY = [
    *r"""
ls -la
ls src/*.py 2>/dev/null || echo none
cat a.txt | head -n 20 | tail -5
head -50 src/app.py && echo "---" && tail -n +2 b.txt
wc -l src/*.py | sort -rn | head
grep -rn "def main" --include='*.py' . | grep -v test | cut -d: -f1 | sort -u | uniq -c
grep -E 'a|b > c' a.txt; echo "exit: $?"
grep -n "foo\|bar$" a.txt
rg -n --glob '!*.lock' 'rm -rf' src
find . -name '*.py' -not -path './.git/*' | head -50
find . -type f \( -name '*.py' -o -name '*.md' \) -exec wc -l {} +
find src -name '*.py' -exec grep -l main {} \;
find src -name '*.py' -exec sed -n 1p {} \;
find . -name '*.txt' -print0 | xargs -0 grep -n one
git ls-files | xargs -I{} wc -c {}
sed -n '1,20p' src/app.py
sed -n '/def /,/^$/p' src/app.py
sed -e 's/one/w e/g' -e '/[/]w/d' a.txt
sed -E 's|^(.*)/[^/]*$|\1|' a.txt
sed -n 1p 2>/dev/null a.txt
awk -F: '{print $1}' a.txt
awk 'NR>=1 && NR<=5 {print NR": "$0}' a.txt
awk '$1 > 3 {printf "%s -> %s | \n", $1, $2}' a.txt
awk '/one|two/ {print}' a.txt
awk '{print $1} $2 > 1 {n++}' a.txt
sort -t: -k2 a.txt
jq '.a | length' data.json
diff -u a.txt b.txt
diff <(sort a.txt) <(sort b.txt)
tree -L 2 -I node_modules
stat -c '%s' a.txt; du -sh .; file a.txt
echo 'rm -rf src > a.txt' "\$(rm a.txt)"
printf '%s\n' one two >&2
pwd && cd src && ls ..
test -f a.txt && echo yes || echo no
[ -d src ] && [[ -f a.txt && $HOME == /* ]]
which python3; command -v git; type ls
sleep 0.01
sleep 0.01 &
git status --short && git diff --stat HEAD
git --no-pager log --oneline -5 -- src
git log --format='%h %s' -n 3 | cat
git -C src show HEAD:a.txt
git show HEAD@{0} --stat
git -c color.ui=never blame -L 1,2 a.txt
GIT_PAGER=cat git diff --cached
git grep -n one
git branch -a -vv; git branch --show-current; git branch --list 'o*'
git stash list; git remote -v; git tag; git worktree list; git reflog -5
git config user.name; git config --get-regexp core
git clean -nd
git apply --check change.patch
cd "$(git rev-parse --show-toplevel)" && git status
git --version; python3 --version 2>&1
ls >/dev/null 2>&1; ls &>/dev/null; ls 2>&-
for f in src/*.py; do echo "== $f"; sed -n 1,5p "$f"; done
for f in $(git ls-files); do wc -l "$f"; done
for i in {1..3}; do echo $((i * 2)); done
for ((i = 0; i < 2; i++)); do echo $i; done
while IFS= read -r line; do echo "$line"; done < a.txt
if grep -q one a.txt; then echo found; elif true; then :; else echo no; fi
case "$HOME" in /*) echo absolute;; *) echo other;; esac
n=$(wc -l < a.txt); echo "${n} lines, ${n:-0}, `pwd`"
show() { cat "$1"; }; show a.txt
bash -lc 'cd src && ls'
sh -c "grep -c one a.txt"
timeout 5 env LC_ALL=C nice -n 5 sort a.txt
set -euo pipefail; export LC_ALL=C; time ls
(cd src && ls); { ls; pwd; } | wc -l
grep one <<< "one two"
! grep -q zzz a.txt
ls # and then rm a.txt
env | grep HOME
""".strip().splitlines(),
    "cat <<'EOF'\n$(rm a.txt) `rm b.txt`\nEOF",
    "cat <<EOF | wc -l\nhome is $HOME, and \\$(rm a.txt) is text\nEOF",
    "ls \\\n  -la \\\n  src",
    "cat a.txt | sort | head -3\necho next\nls | wc -l && echo done 2>/dev/null",
    "cat a.txt | sort | head -3\ngit status 2>&1 | head",
    "# look around\nls\n\npwd\n",
    "",
]

# Each has no unread part. After the command come the paths written; a `-` marks those that are also removed.
WRITING = [
    ("echo hi > new.txt", "new.txt"),
    ("echo hi >> a.txt 2> err.log", "a.txt err.log"),
    ("ls &> out; ls >| out2; ls >& out3", "out out2 out3"),
    ("> a.txt", "a.txt"),
    ("echo > 'with space.txt' more words", ["with space.txt"]),
    ("cat > src/new.py <<'EOF'\nrm b.txt\nEOF", "src/new.py"),
    ("cat <<EOF > new.txt && rm b.txt\nat $(touch made)\nEOF", "new.txt made -b.txt"),
    ("cat <<'EOF' | tee -a a.txt b.txt >/dev/null\nx\nEOF", "a.txt b.txt"),
    ("cd src && cat > new.py <<'EOF'\nx\nEOF\nrm app.py", "src/new.py -src/app.py"),
    ("mkdir -p x/y && cat > x/y/z <<'EOF'\nx\nEOF", "x x/y/z"),
    ("cd src && echo x > new.py", "src/new.py"),
    ("cd src && ls | sort > list", "src/list"),
    ("(cd src; touch x); touch y", "src/x y"),
    ("{ cd src; ls; } > list", "list"),
    ("cd src || exit 1\ntouch x\ncd -\ntouch y", "src/x y"),
    ("pushd src && touch x && popd && touch y", "src/x y"),
    ("cd src & touch x", "x"),
    ("cd deep-link && cd .. && touch x", "x"),
    ("cd deep-link && touch ../x", "src/x"),
    ("mkdir out && cd out && touch x", "out out/x"),
    ("mkdir -p src", ""),
    ("sed -i 's/one/1/' a.txt b.txt", "a.txt b.txt"),
    ("sed -i.bak -e 's/one/1/' a.txt", "a.txt a.txt.bak"),
    ("sed -Ei 's/x/y/' src/*.py", "src/app.py src/lib.py"),
    ("sed s/one/1/ a.txt --in-place", "a.txt"),
    ("sed -i '1i\\\nwords' a.txt", "a.txt"),
    ("sed -i s/one/1/ link", "link"),
    ("echo x > link", "a.txt"),
    ("rm link", "-link"),
    ("echo x > deep-link/new", "src/deep/new"),
    ("rm -rf build .env", "-build -.env"),
    ("rm -f *.txt", "-a.txt -b.txt"),
    ("rm -f '*.txt'", "-*.txt"),
    ("rm [^a].txt", "-b.txt"),
    ("rm -- src/{app,lib}.py", "-src/app.py -src/lib.py"),
    ("mv a.txt c.txt", "-a.txt c.txt"),
    ("mv a.txt b.txt src/", "-a.txt -b.txt src/a.txt src/b.txt"),
    ("mv -t docs src", "-src docs/src"),
    ("cp a.txt{,.bak}", "a.txt.bak"),
    ("cp a.txt src", "src/a.txt"),
    ("cp b.txt link", "a.txt"),
    ("cp -r src copy && cp a.txt copy", "copy copy/a.txt"),
    ("cp -r src/. docs", "docs"),
    ("ln -s a.txt other-link", "other-link"),
    ("ln -sfn docs deep-link", "deep-link"),
    ("touch -d yesterday new{1..2}", "new1 new2"),
    ("chmod +x a.txt; chmod -x run.sh; chmod -R 700 docs", "a.txt run.sh docs"),
    ("truncate -s 0 a.txt", "a.txt"),
    ("install -m 755 run.sh docs", "docs/run.sh"),
    ("dd if=a.txt of=b.txt", "b.txt"),
    ("sort -ro sorted a.txt; uniq a.txt unique", "sorted unique"),
    ("find build -name '*.o' -delete", "-build"),
    ("find . -name a.txt -fprint found", "found"),
    ('F=a.txt; D=src; cp "$F" $D/$F.bak', "src/a.txt.bak"),
    ("FILES='a.txt b.txt'; rm $FILES", "-a.txt -b.txt"),
    ('export OUT="x y"; touch "$OUT"', ["x y"]),
    ('for f in *.txt; do mv "$f" "${f%.txt}.md"; done', "-a.txt -b.txt a.md b.md"),
    ("for d in src docs; do (cd $d && touch x); done", "src/x docs/x"),
    ('save() { echo x > "$1"; }; save x; save y', "x y"),
    ("ls() { rm a.txt; }; ls", "-a.txt"),
    ("bash -c 'cd src && touch \"$1\"' name x", "src/x"),
    ("NAME=x sh -c 'touch $NAME'", "x"),
    ("env -C src timeout 5 touch x", "src/x"),
    ("command rm a.txt; exec rm b.txt", "-a.txt -b.txt"),
    ('echo $(rm a.txt) "`rm b.txt`"', "-a.txt -b.txt"),
    ("echo ${NOTHING:-$(rm a.txt)}", "-a.txt"),
    ("[[ -n $(rm a.txt) ]]", "-a.txt"),
    ("X=$(rm a.txt) ls", "-a.txt"),
    ("echo $(> a.txt)", "a.txt"),
    ("cat <(rm a.txt)", "-a.txt"),
    ("touch x & wait", "x"),
    ("cat a.txt | sort | uniq\nrm a.txt && echo x > y", "-a.txt y"),
    ("git mv a.txt src", "-a.txt src/a.txt"),
    ("git rm -rq docs", "docs"),
    ("git rm 'src/*.py'", "src"),
    ("git rm --cached a.txt", ""),
    ("git -C src reset --hard", "."),
    ("git reset HEAD b.txt", ""),
    ("cd src && git clean -fd", "src"),
    ("git clean -fdx", "-."),
    ("git stash -u", "."),
    ("git stash --all", "-."),
    ("git apply change.patch", "."),
    ("git add -A", ""),
    ("git tag v1; git branch new; git fetch", ""),
]

# Each has an unread part, and visibly writes the paths given.
PARTLY_READ = [
    ("./run.sh > log", "log"),
    ("bash run.sh", ""),
    ("python3 - <<'EOF'\nopen('x', 'w')\nEOF", ""),
    ("perl -pi -e 's/one/1/' a.txt", "a.txt"),
    ("git commit -qam message", ""),
    ("git checkout -- b.txt", "b.txt"),
    ("git checkout HEAD b.txt", "b.txt"),
    ("git checkout other", "."),
    ("git checkout -b new", ""),
    ("git switch other", "."),
    ("git restore -s HEAD src", "src"),
    ("git restore --staged .", ""),
    ("git -C src merge other", "."),
    ("git diff --output=x", "x"),
    ("find build -name '*.o' -exec rm {} +", "-build"),
    ("touch x.md; rm *.md", "x.md"),
    ("ln -s a.txt x; echo > x", "x"),
]

# These look harmless to a hasty reader, or to the grammar. Each has an unread part.
IN_DOUBT = [
    *r"""
eval 'rm a.txt'
$(echo rm) a.txt
rm "$(echo a.txt)"
rm -f ./a$NOT_SET.txt
ls *.txt | xargs rm
echo -i | xargs sed s/one/1/ a.txt
find . -name a.txt -exec sed -i s/one/1/ {} +
find . -name a.txt -exec sh -c 'rm {}' \;
find . -name a.txt $(echo -delete)
sed -n 'w x' a.txt
sed 's/one/1/w x' a.txt
sed -n -e '1{p;w x' -e '}' a.txt
sed '1e touch x' a.txt
sed 's/.*/touch x/e' a.txt
sed --in-pl s/one/1/ a.txt
sort --out x a.txt
sort $(echo -o) x a.txt
awk '{print > "x"}' a.txt
awk '{print ";" > "x"}' a.txt
awk '/"/ {n++} {print > "x"}' a.txt
awk '{print | "tee x"}' a.txt
awk 'BEGIN {system("touch x")}'
awk 'BEGIN {"touch x" | getline}'
[ a > x ]
[[a > x ]]
[[ a =~ <(touch x) ]]; wait $!
echo `echo \`rm a.txt\``
echo ${NOT_SET:-`rm a.txt`}
echo "${NOT_SET:-'$(rm a.txt)'}"
x='a[$(rm a.txt)]'; echo $((x))
time { rm a.txt; }
ls <> x
./ls
PATH=.:$PATH ls
GIT_EXTERNAL_DIFF=./run.sh git diff
git -c diff.external=./run.sh diff
git config user.name someone
test -d src && cd src; touch x
cd missing; touch x
f=x; if true; then f=y; fi; touch $f
f=x; while read l; do touch $f; f=y; done < a.txt
f=x; for i in 1; do break; f=y; done; touch $f
f=x; read f < a.txt; touch $f
f=1; ((f++)); touch $f
f=x; g() { local f=y; }; g; touch $f
f=x; sh -c 'touch y$f'
rm() { :; }; unset rm; rm a.txt
touch a{b},c}
trap 'rm a.txt' EXIT
shopt -s dotglob; rm -f *env
cp --backup a.txt b.txt
echo "unclosed
""".strip().splitlines(),
    "cat <<EOF\n`rm a.txt`\nEOF",
    "cat <<-EOF\n\t$(rm a.txt)\n\tEOF",
    "cat <<EOF\n  EOF\necho '$(rm a.txt)'\nEOF",
    "ls\n\\rm a.txt",
    'echo "$\\\n(rm a.txt)"',
    "touch x\r",
]
