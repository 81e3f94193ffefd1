#include "client/worker/function/parts.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/cpp/text.h"
#include "client/worker/function/mentions.h"

namespace natgrad::worker {
namespace {

namespace fs = std::filesystem;

// These keep a function within the API's limits of 1,000 parts and 256 bytes for a name. Files or
// metrics beyond the limit share one part.
constexpr size_t kMaxFileParts = 400;
constexpr size_t kMaxPartNameBytes = 200;
constexpr size_t kMaxMetricParts = 150;
constexpr size_t kMaxListedFiles = 10'000;  // Of one folder.
// Limits on the search for the files that other files mention. They bound a worker's start-up time,
// and were not tuned.
constexpr size_t kMaxSearchedFiles = 200;
constexpr int kMaxSearchedDepth = 8;
constexpr size_t kMaxSearchedBytes = 1 << 20;
// Stands for {{job.dir}} while a text is cut into words, since the real path may have spaces.
constexpr char kJobFolderMark[] = "\x01";

bool IsFile(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool IsFolder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

// The system's own programs differ from machine to machine, and are no part of the user's work.
bool IsSystemFile(const fs::path& path) {
  static const RE2 system("/(usr/)?(s?bin|lib[^/]*|share)/.*|/(dev|proc|sys)/.*");
  std::error_code ignored;
  return RE2::FullMatch(fs::weakly_canonical(path, ignored).string(), system) ||
         (path.string().starts_with("/dev/") && !path.string().starts_with("/dev/shm/"));
}

// Whether an editor, version control, Python or natgrad itself left this among the user's files.
bool IsToolFile(const fs::path& path) {
  static const RE2 tool_file(
      R"(\.git|\..*\.sw.|.*~|__pycache__|natgrad-(data|jobs|trials|unsent))");
  return RE2::FullMatch(path.filename().string(), tool_file);
}

// Lists the files at any depth if `recursive`, and otherwise the folder's own files and folders.
std::set<fs::path> ContentsOf(const fs::path& folder, bool recursive) {
  std::set<fs::path> files;
  std::error_code ignored;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink,
                                         ignored);
  for (; entry != fs::end(entry) && files.size() < kMaxListedFiles; entry.increment(ignored)) {
    const bool tool_file = IsToolFile(entry->path());
    if (tool_file || !recursive) entry.disable_recursion_pending();
    if (!tool_file && (!recursive || entry->is_regular_file(ignored))) files.insert(entry->path());
  }
  return files;
}

// Returns the file's text, or nothing if the file is binary, too large or unreadable.
std::string SearchableText(const fs::path& path) {
  std::string text = ReadFile(path, kMaxSearchedBytes).value_or("");
  return absl::StrContains(text, '\0') ? "" : text;
}

fs::path FindOnPath(const std::string& program) {
  if (absl::StrContains(program, '/')) return program;
  for (const absl::string_view folder :
       absl::StrSplit(absl::NullSafeStringView(std::getenv("PATH")), ':')) {
    fs::path path = fs::path(std::string(folder)) / program;
    if (path.is_absolute() && IsFile(path)) return path;
  }
  return {};
}

// Collects the parts. It starts from the job's settings and inputs, and then follows the names of
// files in the scripts that it finds.
class PartFinder {
 public:
  explicit PartFinder(const Simulator& simulator) : simulator_(simulator) {}

  FunctionParts Find() && {
    if (const fs::path program = FindOnPath(simulator_.program); !program.empty()) AddFile(program);
    for (const auto& [name, text] : simulator_.settings) {
      if (name.starts_with(kMetricPrefix)) {
        const std::string metric = name.substr(std::strlen(kMetricPrefix));
        parts_.texts[PartName("metric", metric, parts_.texts.size(), kMaxMetricParts)] += text;
        continue;
      }
      const bool names_files = name == "simulator.command" || name == "simulator.environment";
      parts_.texts[name] = names_files ? AddNamedFiles(text) : text;
    }
    for (const Input& input : simulator_.inputs) {
      if (!input.content) continue;
      parts_.templates[PartName("template", input.name, parts_.templates.size())].insert(
          input.source);
      AddNamedFiles(SearchableText(input.source));
    }
    AddFilesOfNamedFolders();
    for (const Input& input : simulator_.inputs) {
      if (!input.content) AddCopiedFiles(input);
    }
    for (size_t i = 0; i < searched_files_.size(); ++i) {
      AddFilesMentionedIn(fs::path(searched_files_[i]));  // A copy, since the list grows meanwhile.
    }
    return std::move(parts_);
  }

 private:
  static std::string PartName(const char* kind, const fs::path& name, size_t earlier_parts,
                              size_t max_parts = kMaxFileParts) {
    if (earlier_parts >= max_parts) return absl::StrCat("other ", kind, "s");
    static const RE2 control("[[:cntrl:]]");
    std::string text = client::ValidUtf8(name.string().substr(0, kMaxPartNameBytes));
    RE2::GlobalReplace(&text, control, "?");
    return absl::StrCat(kind, " ", text);
  }

  bool InJobFolder(const fs::path& path) const {
    return StaysInside(path.lexically_relative(simulator_.job_folder));
  }

  // A name for the file that does not depend on where the job's folder is.
  fs::path PortableName(const fs::path& path) const {
    return InJobFolder(path) ? path.lexically_relative(simulator_.job_folder) : path.filename();
  }

  void AddFile(const fs::path& path, bool written = false) {
    if (!InJobFolder(path) && IsSystemFile(path)) return;
    AddPart(PortableName(path), path, written);
    const bool is_input = !written && !parts_.written.contains(part_of_[path]);
    if (is_input && (InJobFolder(path) || IsProgram(path))) SearchLater(path);
  }

  void SearchLater(const fs::path& path) {
    if (searched_files_.size() < kMaxSearchedFiles &&
        std::ranges::count(searched_files_, path) == 0) {
      searched_files_.push_back(path);
    }
  }

  void AddPart(const fs::path& name, const fs::path& path, bool written = false) {
    const bool is_new = !part_of_.contains(path);
    if (is_new) part_of_[path] = PartName("file", name, parts_.files.size());
    const std::string& part = part_of_[path];
    if (written || name.extension() == ".log") {
      // One log must not hide the files that share its part.
      if (parts_.files.size() >= kMaxFileParts) return;
      parts_.written.insert(part);
    }
    parts_.files[part].insert(path);
    if (is_new && IsProgram(path)) SearchLater(path);
  }

  void AddCopiedFiles(const Input& input) {
    std::error_code ignored;
    const fs::path source = fs::absolute(input.source, ignored).lexically_normal();
    if (!IsFolder(source)) return AddPart(input.name, source);
    for (const fs::path& file : ContentsOf(source, /*recursive=*/true)) {
      AddPart(input.name / file.lexically_relative(source), file);
    }
  }

  // Returns the path that a word of a command stands for. Empty if the word is a relative path, or
  // no path.
  fs::path PathOf(const std::string& word) const {
    const size_t mark = word.find(kJobFolderMark);
    if (absl::StrContains(word, "{{")) return {};
    if (mark != std::string::npos) {
      return fs::path(simulator_.job_folder.string() + word.substr(mark + 1)).lexically_normal();
    }
    // "/2" and "/mass/" are more likely awk than paths.
    const fs::path path = fs::path(word).lexically_normal();
    const fs::path folder = path.parent_path();
    return path.is_absolute() && folder != "/" && IsFolder(folder) ? path : fs::path();
  }

  // Adds the files that `text` names, and returns the text with their portable names in place of
  // their paths. The text may be a script, so it is split at every character that usually surrounds
  // a path.
  std::string AddNamedFiles(std::string text) {
    static const RE2 job_folder(R"(\{\{\s*job\.dir\s*\}\}(?:["'](/))?)");
    static const RE2 next_word(R"(([\x00\s"'`;|&<>()=,:]*)([^\x00\s"'`;|&<>()=,:]+))", RE2::Latin1);
    static const RE2 quoted_rest(R"(([^\x00\n"']{1,255}))", RE2::Latin1);
    static const RE2 redirection(R"(>\s*["']?$)", RE2::Latin1);
    RE2::GlobalReplace(&text, job_folder, absl::StrCat(kJobFolderMark, R"(\1)"));
    std::string portable;
    re2::StringPiece rest(text);
    for (std::string gap, word; RE2::Consume(&rest, next_word, &gap, &word);) {
      // A path with spaces goes on to its closing quote, or to the end of its argument.
      re2::StringPiece after = rest;
      if (std::string more;
          RE2::Consume(&after, quoted_rest, &more) && IsFile(PathOf(word + more))) {
        word += more;
        rest = after;
      }
      portable += gap + AddWord(word, RE2::PartialMatch(gap, redirection));
    }
    return portable + std::string(rest);
  }

  // Adds the file that one word names, if any, and returns the word's portable form.
  std::string AddWord(const std::string& word, bool redirected) {
    const fs::path path = PathOf(word);
    if (path.empty()) {
      relative_words_.emplace(word, redirected);
      return word;
    }
    if (IsFolder(path)) {
      named_folders_.insert(path);
      return word;
    }
    AddFile(path, redirected);
    const size_t mark = word.find(kJobFolderMark);
    return (mark == std::string::npos ? "" : word.substr(0, mark)) + PortableName(path).string();
  }

  // Adds the files that the command names relative to a folder that it also names, as in "cd
  // {{job.dir}} && python3 model.py", "$MODELS/model.py", or "-m model" with PYTHONPATH.
  void AddFilesOfNamedFolders() {
    static const RE2 variable(R"(^\$\{?\w+\}?/)");
    std::string words;
    for (const auto& [word, redirected] : relative_words_) {
      absl::StrAppend(&words, redirected ? ">" : "", word, "\n");
    }
    const Mentions mentions(words, ".py");
    for (const fs::path& folder : named_folders_) {
      if (InJobFolder(folder / "any")) AddMentionedFiles(mentions, folder);
      for (auto [word, redirected] : relative_words_) {
        RE2::Replace(&word, variable, "");
        for (const char* ending : {"", ".py"}) {
          const fs::path path = (folder / (word + ending)).lexically_normal();
          if (IsFile(path)) AddFile(path, redirected);
        }
      }
    }
  }

  void AddFilesMentionedIn(const fs::path& file) {
    const std::string text = SearchableText(file);
    if (text.empty()) return;
    const Mentions mentions(text, file.has_extension() ? file.extension().string() : ".py");
    AddMentionedFiles(mentions, file.parent_path());
    if (file.parent_path() != simulator_.job_folder) {
      AddMentionedFiles(mentions, simulator_.job_folder);
    }
  }

  // A path may be put together in many ways, so it is enough that each of its names is mentioned.
  // Outside the job's folder, only the programs that lie in `folder` itself count.
  void AddMentionedFiles(const Mentions& mentions, const fs::path& folder, int depth = 0) {
    if (!listings_.contains(folder)) listings_[folder] = ContentsOf(folder, /*recursive=*/false);
    for (const fs::path& path : listings_[folder]) {
      if (!mentions.Has(path.filename())) continue;
      std::error_code ignored;
      if (fs::is_symlink(path, ignored) && IsSystemFile(path)) continue;
      if (IsFile(path)) {
        if (IsProgram(path) || (InJobFolder(path) && !mentions.Writes(path.filename()))) {
          AddFile(path);
        }
      } else if (InJobFolder(path) && depth < kMaxSearchedDepth) {
        AddMentionedFiles(mentions, path, depth + 1);
      }
    }
  }

  const Simulator& simulator_;
  FunctionParts parts_;
  std::map<fs::path, std::string> part_of_;
  std::set<fs::path> named_folders_;
  // The command's words that may be relative paths, each with whether it follows a `>`.
  std::set<std::pair<std::string, bool>> relative_words_;
  // The files that are searched for the names of others.
  std::vector<fs::path> searched_files_;
  std::map<fs::path, std::set<fs::path>> listings_;
};

}  // namespace

FunctionParts FindFunctionParts(const Simulator& simulator) { return PartFinder(simulator).Find(); }

bool IsProgram(const fs::path& path) {
  static const RE2 source_code(R"(\.(py|sh|bash|m|jl|[Rr]|pl|rb|m?js|lua|tcl|awk|jar))");
  if (RE2::FullMatch(path.extension().string(), source_code)) return true;
  if (!IsFile(path)) return false;
  std::array<char, 4> start = {};
  std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  const absl::string_view magic(start.data(), start.size());
  return absl::StartsWith(magic, "#!") || magic == "\177ELF";
}

}  // namespace natgrad::worker
