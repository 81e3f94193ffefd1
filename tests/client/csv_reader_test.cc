#include "client/table/csv_reader.h"

#include <sstream>

#include "client/table/column.h"
#include "tests/support/status_matchers.h"

namespace natgrad::table {
namespace {

absl::StatusOr<std::vector<double>> Gains(const std::string& text) {
  std::istringstream input(text);
  return ReadColumn(input, "out.csv", "gain");
}

TEST(CsvReader, ReadsWhatProgramsAndSpreadsheetsSave) {
  for (const char* text : {
           "f,gain\n1,1.5\n2,-2000",
           "\xef\xbb\xbfgain,f\r\n1.5,1\r\n-2e3,2\r\n",
           "f,gain\r1,1.5\r2,-2.0D+03\r",
           "f;GAIN\n1;1,5\n2;-2000\n",
           "f\tgain\n\t+1.5\n2\t-2000\n",
           "sep=|\nf|gain\n1|1.5\n2|-2000\n",
           "Gain\n\"Run\" 7, of May\n\nf,gain,\n,,\n1,1.5,\n3\n2,-2000,,\n\n",
           " f , \"gain\" \n\"a,\"\"\nb\" , \"1,5\" \n2,  -2000\n",
           "Gain,gain\n7,1.5\n7,-2000\n",
       }) {
    EXPECT_THAT(Unwrap(Gains(text)), testing::ElementsAre(1.5, -2000)) << text;
  }
}

TEST(CsvReader, NamesTheLineAndTheCause) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"f,gain\r\n\"a\r\nb\",1\r\n2,3k\r\n",
            R"(out.csv:4: column "gain": "3k" is not a number)"},
           {"gain\n1,5\n", "out.csv:2: has 2 cells, but the header has 1"},
           {"f,gain\n\"1,2\n3,4\n", "out.csv:2: a quote is never closed"},
           {"f,gain\n1,\"2\"3\n", "out.csv:2: text follows a closing quote"},
           {"f,gain\n1,\"1,234\"\n", "is ambiguous"},
           {"f;gain\n1;1.234\n2;1,5\n", "out.csv:3: column \"gain\": \"1,5\" is ambiguous"},
           {"gain,gain\n1,2\n", "is there twice"},
           {"gain\n1e999\n", "out of range"},
           {"\xff\xfeg", "UTF-16"},
           {"gain\n" + std::string(kMaxColumns, ','), "more than 4000000 cells"},
       }) {
    EXPECT_THAT(Gains(text), IsError(absl::StatusCode::kInvalidArgument, message));
  }
  EXPECT_THAT(Gains("f,g\n1,2\n"), IsError(absl::StatusCode::kNotFound, "no column \"gain\""));
  EXPECT_THAT(Gains(""), IsError(absl::StatusCode::kNotFound, "no column"));
}

}  // namespace
}  // namespace natgrad::table
