//! Perft counts on the line of their FEN.

use super::*;

#[test]
fn every_way_of_writing_counts_gives_the_same_record() {
    for counts in [
        " ;D1 20 ;D2 400 ;D3 8902",
        "; D3 8902; D1 20;; D2  400;",
        " perft1 20; perft2 400; perft3 8902;",
        " perft 1 20; perft 2 400; perft 3 8902;",
        " D1 20 D2 400 D3 8902",
        ", D1 20, D2 400,D3 8,902,,",
        " ;d1=20 ;depth 2: 400 ;perft(3) = 8 902",
        "\t;D1\t20\t;D2\t400\t;D3\t8.902",
        " ;D1 20 ;D2 400 ;D2 400 ;D3 8'902",
        ",20,400,8902",
        ", 20, 400, \"8,902\",",
        ";20;400;8,902;",
        ";\" 20\";\" 400\";\" 8902\"",
        "\t20\t400\t8902",
    ] {
        assert_reads(&format!("@S{counts}"), &["@S ;D1 20 ;D2 400 ;D3 8902"]);
    }
    for line in ["startpos ;D1 20", "\"@S\",20", "\"@S ;D1 20\",", "'@S';20", "position startpos\nperft 1 20"] {
        assert_reads(line, &["@S ;D1 20"]);
    }
}

#[test]
fn counts_may_have_gaps_and_pass_64_bits() {
    assert_reads("@S; D0 1; D14 61885021521585529237", &["@S ;D0 1 ;D14 61885021521585529237"]);
    assert_reads("@S,20,,8902", &["@S ;D1 20 ;D3 8902"]);
    assert_reads("@S;20;;8902", &["@S ;D1 20 ;D3 8902 [guessed-layout]"]);
    assert_reads("@K\t5\t25\t170", &["@K ;D1 5 ;D2 25 ;D3 170"]);
}

#[test]
fn a_count_that_cannot_be_read_fails_its_record_and_no_other() {
    let too_large = format!(" ;D1 {}", "9".repeat(39));
    for damaged in [
        " ;D1 20 ;D2",
        " ;D1 20 ;D2 4OO",
        " ;D1 abc",
        " ;D1 -20",
        " ;D1 20 ;D2 40 0",
        " ;D1 20 ;D2 4.0E+02",
        " ;D1 20 ;D1 21",
        " ;D1 20 ;2 400",
        " ;D1 20 ;E2 400",
        " ;D1 20 ;Dx 400",
        " ;D1 20 ;400",
        " ;D1 20 ;D12",
        " ;D1 20 ;d2",
        " ;D1 2\u{0}0",
        " ;E1 20",
        " ;perfd 1 20",
        ",20,4OO,8902",
        ",20,x,8902",
        ",2O",
        ",20,400,many",
        ",#DIV/0!,400",
        ",NaN",
        " ;D1 20 ;#N/A",
        ",20,-400",
        ",20,400,8902,197281,4865609,119,060,324",
        ";20,400,8902",
        " 20 400",
        " ;D1 20@K",
        &too_large,
    ] {
        assert_reads(&format!("@S{damaged}\n@K ;D1 5"), &["error count at 1", "@K ;D1 5"]);
    }
}

#[test]
fn text_after_counts_without_labels_is_a_column_only_if_other_lines_have_it() {
    let named = ["@S ;D1 20 ;note \"start\" [ignored-text]", "@K ;D1 5 ;note \"kings\" [ignored-text]"];
    assert_reads("@S,20,start\n@K,5,kings", &named);
    assert_reads("@S,20,start\n@K,5", &["error count at 1", "@K ;D1 5"]);
}

#[test]
fn depths_end_at_the_limit() {
    assert_reads(
        "@S ;D64 1\n@S ;D65 1\n@S ;D256 1\n@S ;D-1 1",
        &["@S ;D64 1", "error depth at 2", "error depth at 3", "error depth at 4"],
    );
    assert_reads(&format!("@S{}", ",1".repeat(65)), &["error depth at 1"]);
    assert_reads("@S; 65; 119060324", &["error depth at 1"]);
}

#[test]
fn text_cannot_hide_a_count() {
    for line in ["id \"a; D1 20", "id a D1 20", "id \"a\" D1 20", "id \"a D1 20"] {
        assert_reads(&format!("@S {line}"), &["@S ;D1 20 ;id \"a\""]);
    }
    assert_reads("@S old D1 20", &["@S ;D1 20 ;note \"old\" [ignored-text]"]);
    assert_reads("@S ;D1 20 # was 21; D2 400", &["@S ;D1 20 ;D2 400 ;note \"# was 21\""]);
    assert_reads("@S ;D1 20;@K ;D2 25", &["error two-records at 1"]);
}

#[test]
fn two_numbers_are_told_apart_by_the_whole_file() {
    assert_reads("@K; 3; 170\n@S; 6; 119060324", &["@K ;D3 170", "@S ;D6 119060324"]);
    assert_reads("@K;3;170\n@S;20;400;8902", &["@K ;D1 3 ;D2 170", "@S ;D1 20 ;D2 400 ;D3 8902"]);
    assert_reads("@S;20;400;8902\n@K;3;170", &["@S ;D1 20 ;D2 400 ;D3 8902", "@K ;D1 3 ;D2 170"]);
    assert_reads("@S;20;400", &["@S ;D1 20 ;D2 400"]);
    assert_reads("@S;2;400", &["@S ;D2 400"]);
    assert_reads("@S; 6; 119060324\n@S; 5\n", &["@S ;D6 119060324", "error count at 2"]);
}

#[test]
fn it_says_so_where_they_cannot_be_told_apart() {
    assert_reads("@K; 3; 170", &["@K ;D3 170 [guessed-layout]"]);
    assert_reads("@S;21;401", &["@S ;D1 21 ;D2 401 [guessed-layout]"]);
    let odd_one_out = outline(&read("@S;5;4865609\n@S;6;119060324\n@S;20;400"));
    assert_eq!(odd_one_out[2], "@S ;D20 400 [guessed-layout]");
    assert_reads("@S,20,400,8,902", &["@S ;D1 20 ;D2 400 ;D3 8 ;D4 902 [guessed-layout]"]);
}

#[test]
fn numbers_are_not_joined_across_spaces() {
    assert_reads("@S ;D1 20 400\n@S ;D2 400 100", &["error count at 1", "error count at 2"]);
    assert_reads("@K dm 1 0 1\n@K ce +M1 0\n@K dm - 2", &["error mate at 1", "error mate at 2", "@K dm -2;"]);
}

#[test]
fn training_rows_are_positions() {
    assert_reads("@S,35,2\n@S,-35,0\n@S,0,1", &["@S note \"35,2\";", "@S note \"-35,0\";", "@S note \"0,1\";"]);
    assert_reads("@S;0.35;1/2-1/2\n@S | 35 | 1", &["@S note \"0.35;1/2-1/2\";", "@S note \"35 | 1\";"]);
    assert_reads("@S,35,1\n@S,4,0", &["@S note \"35,1\"; [guessed-layout]", "@S note \"4,0\";"]);
    assert_reads("@S;5;4865609\n@S;6;119060324\n@K;3;1", &["@S ;D5 4865609", "@S ;D6 119060324", "@K ;D3 1"]);
    assert_reads("@S,-3.0,2.0\n@S,35", &["@S note \"-3.0,2.0\";", "@S ;D1 35 [guessed-layout]"]);
    assert_reads("@S|20|400", &["@S ;D1 20 ;D2 400"]);
}
